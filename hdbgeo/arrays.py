"""Array types, by their dtype."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Int64s: TypeAlias = NDArray[np.int64]
Int32s: TypeAlias = NDArray[np.int32]
Int8s: TypeAlias = NDArray[np.int8]
UInt16s: TypeAlias = NDArray[np.uint16]
UInt8s: TypeAlias = NDArray[np.uint8]
Bytes: TypeAlias = NDArray[np.int8]  # text; signed, so what is not ASCII is negative
Bools: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.signedinteger[Any]]  # of any width
Numbers: TypeAlias = NDArray[np.number[Any]]  # integers or floats
Records: TypeAlias = NDArray[np.void]  # of a structured dtype, which is named where it is used
Shapes: TypeAlias = NDArray[np.object_]  # shapely geometries
Table: TypeAlias = dict[str, NDArray[Any]]  # columns by name
