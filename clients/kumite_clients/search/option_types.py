"""Constrained types for the options of searching AIs, which pydantic validates."""

from typing import Annotated

from pydantic import Field

from kumite_clients.search.tree import MAX_DEPTH
from kumite_engine.constants import ROUND_FRAMES

type IterationCount = Annotated[int, Field(ge=1, le=10**9)]
type Milliseconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
type Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
type Fraction = Annotated[float, Field(ge=0, le=1)]
type VisitCount = Annotated[int, Field(ge=1, le=10**9)]
type Depth = Annotated[int, Field(ge=1, le=MAX_DEPTH)]
#: The length of a playout, in frames.
type HorizonFrames = Annotated[int, Field(ge=1, le=ROUND_FRAMES)]
