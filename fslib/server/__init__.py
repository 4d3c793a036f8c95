"""The class's challenge website, and the client that uploads to it.

An upload passes through these folders. Each imports only from those above it.

1. ``_challenge`` knows what a homework asks for, checks a zip and scores it.
2. ``_storage`` keeps accounts, entries, choices and closings in one SQLite database.
3. ``_ranking`` turns the entries that count into a leaderboard.
4. ``_views`` holds the templates of the pages.
5. ``_rules`` decides who may do what, and when. Its `Site` is the website without HTTP.
6. ``_web`` answers browsers and ``fslib submit``.
"""

import lazy_loader

# Names load on first use, because a student who only uploads needs no web framework.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
