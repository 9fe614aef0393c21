from .options import LogOptions as LogOptions
from .use_log import UseLog as UseLog
from .use_log import read_use_log as read_use_log
from .writing import write_csv as write_csv
