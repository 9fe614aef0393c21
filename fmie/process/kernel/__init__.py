"""The compiled code of the meeting process. It takes arrays alone, and allocates none."""
