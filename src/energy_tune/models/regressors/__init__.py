"""The built-in scikit-learn models as plain arrays, in which form they outlive its upgrades."""
