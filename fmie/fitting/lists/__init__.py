"""Lists of responses, such as fluency: what a person says next, under the network and its rivals."""
