"""A force at its centre lifts a box 1 m off the floor in 1 s."""

import numpy as np
from box_slide import move_box
from tasks import Task, show


def task(seed: int | None = None) -> Task:
    return move_box(np.array([0, 0, 1.0]), seed)


if __name__ == "__main__":
    show(__doc__, task)
