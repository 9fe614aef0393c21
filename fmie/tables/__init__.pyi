from .options import LogOptions as LogOptions
from .writing import write_csv as write_csv
