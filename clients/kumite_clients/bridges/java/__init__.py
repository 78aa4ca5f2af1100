"""Runs the jars of FightingICE 4 in a Java virtual machine inside this process, with JPype."""
