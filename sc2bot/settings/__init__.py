"""Internal. Every setting, as validated data. A setting's name is its config key and its flag."""
