"""The phrase grammar: a right-linear grammar whose rules are the words between one stated value and the next."""
