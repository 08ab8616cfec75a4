"""Ways to look at a run.

`Page` needs only NumPy. `ukemi.view.live` needs the extra "live", and `ukemi.view.plots` "plot".
"""

from ukemi.view.page import Page

__all__ = ["Page"]
