"""The mathematics of the lessons, the worked solutions and the exercise sheets."""
