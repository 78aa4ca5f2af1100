"""The puppet-master: one client that controls both fighters so that the HP lead follows an arc.

See Ito et al., "Procedural Play Generation According to Play Arcs Using Monte-Carlo Tree Search",
GAME-ON 2017. As in that paper, a generated game is called a play.
"""
