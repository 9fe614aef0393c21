"""Published numbers, each with its source."""

import numpy as np

from fmie.support.arrays import Ints


def _numbers(text: str) -> Ints:
    return np.array(text.split(), dtype=int)


# Ebbinghaus (1885), from secondary sources: the percentage of time saved in relearning, by hours of delay.
EBBINGHAUS = {0.33: 58.2, 1: 44.2, 8.8: 35.8, 24: 33.7, 48: 27.8, 144: 25.4, 744: 21.1}

# Table 1 of Anderson & Milson (1989): Bahrick's (1979) percent recalled, and their need, from session 2 on.
# The keys are the number of training sessions and the days between them. The last test came 30 days later.
BAHRICK = {
    (3, 0): [(77, 0.0201), (89, 0.0298), (33, 0.0057)],
    (3, 1): [(60, 0.0144), (87, 0.0192), (64, 0.0087)],
    (3, 30): [(21, 0.0032), (51, 0.0069), (72, 0.0108)],
    (6, 0): [(82, 0.0201), (92, 0.0298), (96, 0.0394), (96, 0.0488), (98, 0.0576), (68, 0.0075)],
    (6, 1): [(53, 0.0144), (86, 0.0192), (94, 0.0256), (96, 0.0329), (98, 0.0424), (86, 0.0214)],
    (6, 30): [(21, 0.0032), (51, 0.0069), (72, 0.0108), (79, 0.0144), (82, 0.0167), (95, 0.0183)],
}

# Murdock (1962): the trials in which each serial position was recalled, by list length and seconds per word.
MURDOCK_TRIALS = 1200
MURDOCK = {
    (10, 2): _numbers("843 683 570 556 551 681 792 843 1010 1147"),
    (15, 2): _numbers("759 584 532 483 444 461 479 477 497 572 671 732 926 1041 1162"),
    (20, 1): _numbers("553 330 236 172 204 172 167 179 257 267 283 255 272 302 353 465 724 862 987 1140"),
    (20, 2): _numbers("648 479 425 399 333 371 327 312 270 317 341 377 336 445 452 519 670 868 1027 1131"),
    (30, 1): _numbers(
        "529 322 225 191 219 228 197 193 228 214 223 214 202 208 180 190 231 207 216 211 238 226 263 276 "
        "389 452 634 891 1069 1148"
    ),
    (40, 1): _numbers(
        "369 238 151 146 134 129 148 155 140 106 174 140 118 120 131 162 130 115 140 116 131 125 126 177 "
        "163 144 133 180 174 166 204 202 177 257 313 434 587 838 993 1144"
    ),
}

# The ten highest words for each first letter in the USF norms, from Austerweil's slides "FMIE analysis of
# human memory", which follow Griffiths, Steyvers & Firl (2007).
TOP_BY_PAGERANK = {
    "a": "animal away air alone apple arm ache answer apartment alcohol",
    "b": "big bad boy black beautiful blue book body bright baby",
    "c": "cold car cat color clothes child cute clean close cry",
    "d": "dog dark drink down death door day dirty dirt dead",
    "p": "pretty people paper pain puppy person play place party pen",
    "s": "small sad school sun smile stop soft sex sky sleep",
    "t": "time tall talk tree tired tiny thin top together train",
}
TOP_BY_ASSOCIATE_FREQUENCY = {
    "a": "animal air army away anger answer art apple alcohol arm",
    "b": "bad book black big baby ball body bird break boring",
    "c": "car clothes cold clean child class church cut color cat",
    "d": "dog death drink dirty dark down dirt dead dance danger",
    "p": "paper pain people person play party pretty problem police place",
    "s": "school small sex sad soft stop smell strong smart sick",
    "t": "time tree talk together test television think top teacher take",
}
