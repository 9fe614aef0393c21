from .options import LogOptions as LogOptions
