"""The puppet-master's compiled searches, which choose the actions of both fighters."""
