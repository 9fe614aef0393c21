"""What the preset for words predicts about people on tasks that it was not fitted to, beside its rivals."""
