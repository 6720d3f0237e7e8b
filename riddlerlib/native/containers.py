"""The primitives for lists, strings and arrays.

A game takes memory from the front of its thread's arena, and all of it is free again when the game
ends. So nothing counts references, which would cost more than all the rest.
"""

import operator
from functools import reduce
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from riddlerlib.native.generator import END, FREE, WORD, field
from riddlerlib.native.guards import Site, numba_signature
from riddlerlib.native.kinds import (
    BOOL,
    EITHER,
    FLOAT,
    INT,
    NONE,
    TEXT,
    UNKNOWN,
    List,
    NotCompilable,
    Record,
    fields_of,
    share,
    unify,
)
from riddlerlib.native.primitives import Primitive, primitive
from riddlerlib.native.values import DTYPES, LETTER, ROOM, WEIGHTS, load, width

LENGTH, CAPACITY, ITEMS = range(3)  # the words that a list points to
LEAST_CAPACITY = 8


def _allocate(site: Site, size: Any, start: Any = None) -> Any:
    """The address of so many bytes. A game that runs out gives up, and may be given more."""
    builder, free = site.builder, field(site.builder, site.rng, FREE)
    start = start or _aligned(site, builder.load(free))
    builder.store(after := builder.add(start, size), free)
    site.leave_if(builder.icmp_unsigned(">", after, builder.load(field(builder, site.rng, END))))
    return start


def _aligned(site: Site, address: Any) -> Any:
    return site.builder.and_(site.builder.add(address, WORD(7)), WORD(-8))


def _copy(site: Site, target: Any, source: Any, size: Any) -> None:
    pointers = (site.builder.inttoptr(address, cgutils.voidptr_t) for address in (target, source))
    cgutils.raw_memcpy(site.builder, *pointers, size, 1)


def _extended(site: Site, address: Any, size: Any, more: Any) -> Any:
    """The address of these bytes with room after them. The newest ones need not move."""
    builder = site.builder
    free = builder.load(field(builder, site.rng, FREE))
    is_newest = builder.icmp_unsigned("==", builder.add(address, size), free)
    start = builder.select(is_newest, address, _aligned(site, free))
    _allocate(site, builder.add(size, more), start)
    _copy(site, start, address, builder.select(is_newest, WORD(0), size))
    return start


def _size(site: Site, kind: Any) -> int:
    return site.context.get_abi_sizeof(site.context.get_data_type(kind))


def _place(site: Site, place: Any, length: Any) -> Any:
    """An index, counted from the end if it is negative."""
    builder = site.builder
    place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, length), place)
    site.leave_if(builder.icmp_unsigned(">=", place, length))
    return place


# Lists


def _word(site: Site, items: Any, place: int) -> Any:
    return site.builder.gep(site.builder.inttoptr(items, WORD.as_pointer()), [WORD(place)])


def _read(site: Site, items: Any, place: int) -> Any:
    return site.builder.load(_word(site, items, place))


def _slot(site: Site, kind: List, items: Any, place: Any) -> Any:
    pointer = site.context.get_data_type(kind.dtype).as_pointer()
    return site.builder.gep(site.builder.inttoptr(_read(site, items, ITEMS), pointer), [place])


def _put(site: Site, kind: List, items: Any, place: Any, item: Any, given: Any) -> None:
    item = site.convert(item, given, kind.dtype)
    site.context.pack_value(site.builder, kind.dtype, item, _slot(site, kind, items, place))


def _get(site: Site, items: Any, place: Any) -> Any:
    return site.context.unpack_value(
        site.builder, site.result, _slot(site, site.kinds[0], items, place)
    )


def _new(site: Site, length: int, capacity: Any) -> Any:
    builder, head = site.builder, WORD(8 * (ITEMS + 1))
    items = _allocate(
        site, builder.add(head, builder.mul(capacity, WORD(_size(site, site.result.dtype))))
    )
    for place, word in enumerate([WORD(length), capacity, builder.add(items, head)]):
        builder.store(word, _word(site, items, place))
    return items


@primitive(
    lambda *kinds: List(reduce(unify, map(types.unliteral, kinds), UNKNOWN)),
    lambda result, *kinds: [share(kind, result.dtype) for kind in kinds],
)
def new_list(site: Site, *items: Any) -> Any:
    made = _new(site, len(items), WORD(len(items) or LEAST_CAPACITY))
    for place, (item, kind) in enumerate(zip(items, site.kinds, strict=True)):
        _put(site, site.result, made, WORD(place), item, kind)
    return made


@primitive(List(UNKNOWN), lambda result, size: [size])
def list_with_room(site: Site, size: Any) -> Any:
    site.leave_if(site.builder.icmp_unsigned(">", size, WORD(2**30)))
    return _new(site, 0, size)


def _storing(_: Any, items: Any, *others: Any) -> list[Any]:
    held = unify(items.dtype, types.unliteral(others[-1]))
    return [List(held), *others[:-1], share(others[-1], held)]


@primitive(NONE)
def seal(site: Site, items: Any) -> None:
    """Take away an empty list's room, so that it shows if anything has been put in it since."""
    site.builder.store(WORD(0), _word(site, items, CAPACITY))


is_sealed = Primitive(BOOL, lambda site, x: cgutils.is_null(site.builder, _read(site, x, CAPACITY)))
same_list = Primitive(BOOL, lambda site, a, b: site.builder.icmp_unsigned("==", a, b))
list_length = Primitive(INT, lambda site, items: _read(site, items, LENGTH))


@primitive(lambda items, _: items.dtype, lambda item, _, place: [List(item), place])
def list_item(site: Site, items: Any, place: Any) -> Any:
    return _get(site, items, _place(site, place, _read(site, items, LENGTH)))


@primitive(NONE, _storing)
def set_list_item(site: Site, items: Any, place: Any, item: Any) -> None:
    place = _place(site, place, _read(site, items, LENGTH))
    _put(site, site.kinds[0], items, place, item, site.kinds[2])


@primitive(NONE, _storing)
def append(site: Site, items: Any, item: Any) -> None:
    builder, length = site.builder, _read(site, items, LENGTH)
    with builder.if_then(builder.icmp_signed("==", length, _read(site, items, CAPACITY)), False):
        more = builder.add(length, WORD(LEAST_CAPACITY))
        sizes = (builder.mul(n, WORD(_size(site, site.kinds[0].dtype))) for n in (length, more))
        builder.store(_extended(site, _read(site, items, ITEMS), *sizes), _word(site, items, ITEMS))
        builder.store(builder.add(length, more), _word(site, items, CAPACITY))
    _put(site, site.kinds[0], items, length, item, site.kinds[1])
    builder.store(builder.add(length, WORD(1)), _word(site, items, LENGTH))


@primitive(lambda items: items.dtype, lambda item, _: [List(item)])
def pop_last(site: Site, items: Any) -> Any:
    last = _place(site, WORD(-1), _read(site, items, LENGTH))
    site.builder.store(last, _word(site, items, LENGTH))
    return _get(site, items, last)


@primitive(lambda items, _: INT if items.tag == UNKNOWN else items.tag)
def outside_item(site: Site, items: Any, place: Any) -> Any:
    address, length = site.parts(site.kinds[0], items)
    offset = site.builder.mul(_place(site, place, length), WORD(8 * width(site.result)))
    return load(site.context, site.builder, site.result, site.builder.add(address, offset))


@primitive(Record("outside list", (INT, INT), FLOAT))
def outside_totals(site: Site, weights: Any) -> Any:
    """The running totals, which follow the numbers in memory."""
    if (item := site.kinds[0].tag) not in WEIGHTS:
        raise NotCompilable("draws by weights that may not be numbers")
    address, length = site.parts(site.kinds[0], weights)
    size = site.builder.mul(length, WORD(8 * width(item)))
    return site.join(site.result, [site.builder.add(address, size), length])


# Strings, which are the address of some code points, and their number


def _bytes(site: Site, letters: Any) -> Any:
    return site.builder.mul(letters, WORD(LETTER.itemsize))


def _from(site: Site, text: Any, place: Any) -> Any:
    return site.builder.add(site.parts(TEXT, text)[0], _bytes(site, place))


@primitive(INT)
def code_at(site: Site, text: Any, place: Any) -> Any:
    letter = site.builder.inttoptr(_from(site, text, place), cgutils.int32_t.as_pointer())
    return site.builder.zext(site.builder.load(letter), WORD)


@primitive(TEXT)
def substring(site: Site, text: Any, place: Any, length: Any) -> Any:
    return site.join(TEXT, [_from(site, text, place), length])


@primitive(TEXT)
def add_texts(site: Site, *texts: Any) -> Any:
    (first, length), (second, more) = (site.parts(TEXT, text) for text in texts)
    start = _extended(site, first, _bytes(site, length), _bytes(site, more))
    text = site.join(TEXT, [start, site.builder.add(length, more)])
    _copy(site, _from(site, text, length), second, _bytes(site, more))
    return text


# Arrays


def _index(array: Any, index: Any) -> Any:
    if set(map(types.unliteral, fields_of(index) or [index])) != {INT}:
        raise NotCompilable("indexes an array by something other than ints")
    if len(fields_of(index)) > array.ndim:
        raise NotCompilable("gives an array too many indexes")
    return index


def _item_type(array: Any, index: Any) -> Any:
    if left := array.ndim - (len(fields_of(_index(array, index))) or 1):
        return array.copy(ndim=left)
    return INT if isinstance(array.dtype, types.Integer) else array.dtype


def _cell(site: Site, array: Any, index: Any) -> Any:
    """A pointer to the item, or to the first in the row."""
    builder, array = (
        site.builder,
        site.context.make_array(site.kinds[0])(site.context, site.builder, array),
    )
    places = site.parts(site.kinds[1], index) or [index]
    lengths, strides = (cgutils.unpack_tuple(builder, x) for x in (array.shape, array.strides))
    places = [_place(site, *pair) for pair in zip(places, lengths, strict=False)]
    places += [WORD(0)] * (len(lengths) - len(places))
    layout = site.kinds[0].layout
    return cgutils.get_item_pointer2(
        site.context, builder, array.data, lengths, strides, layout, places
    )


@primitive(_item_type)
def array_item(site: Site, array: Any, index: Any) -> Any:
    cell = _cell(site, array, index)
    if isinstance(site.result, types.Array):
        return site.numba(operator.getitem, site.kinds, (array, index))
    item = site.context.unpack_value(site.builder, site.kinds[0].dtype, cell)
    if site.result != INT or site.kinds[0].mutable and site.build.room == ROOM:
        return item  # the game stored it, and so has tested it
    return site.in_room(item if item.type == WORD else site.builder.sext(item, WORD))


def _check_store(array: Any, index: Any, item: Any) -> Any:
    held = _item_type(array, index)
    if (
        not array.mutable
        or held not in (BOOL, INT, FLOAT)
        or unify(held, item) not in (held, EITHER if held == FLOAT else held)
    ):
        raise NotCompilable("stores something in an array that it cannot hold as it is")
    return NONE


@primitive(_check_store)
def set_array_item(site: Site, array: Any, index: Any, item: Any) -> None:
    if item.type == WORD and site.build.room < ROOM:
        site.in_room(item)
    dtype = site.kinds[0].dtype
    item = site.cast(item, site.kinds[2], dtype)
    site.context.pack_value(site.builder, dtype, item, _cell(site, array, index))


def _dtype(kind: Any) -> Any:
    """The type of array that ``dtype=`` asks for, or that suits an item."""
    if kind in (BOOL, INT, FLOAT):
        return kind
    known = getattr(kind, "tag", None) in (bool, int, float, *(dtype.type for dtype in DTYPES))
    if not known:
        raise NotCompilable("makes an array of a type that is not in the table")
    return from_dtype(np.dtype(kind.tag))


@primitive(
    lambda shape, of: types.Array(_dtype(types.unliteral(of)), len(fields_of(shape)) or 1, "C")
)
def zeros(site: Site, shape: Any, _: Any) -> Any:
    _index(site.result, site.kinds[0])
    if not isinstance(site.kinds[1], Record):
        site.not_narrow("makes an array")
    builder, kind = site.builder, site.result
    lengths = site.parts(site.kinds[0], shape) or [shape]
    size = item_size = WORD(_size(site, kind.dtype))
    strides: list[Any] = []
    for length in reversed(lengths):
        site.leave_if(builder.icmp_unsigned(">", builder.or_(length, size), WORD(2**30)))
        strides.insert(0, size)
        size = builder.mul(size, length)
    array = site.context.make_array(kind)(site.context, builder)
    data = builder.inttoptr(_allocate(site, size), array.data.type)
    cgutils.memset(builder, data, size, 0)
    populate_array(array, data, lengths, strides, item_size, None)
    return array._getvalue()


@primitive(lambda array: types.UniTuple(INT, array.ndim))
def shape(site: Site, array: Any) -> Any:
    return site.context.make_array(site.kinds[0])(site.context, site.builder, array).shape


def _as_numbas_slice(site: Site, cut: Any) -> Any:
    return site.numba(slice, fields_of(site.kinds[1]), site.parts(site.kinds[1], cut))


def _slice_type(cut: Record) -> Any:
    return numba_signature(slice, cut.fields)[1].return_type


@primitive(lambda x, cut: numba_signature(operator.getitem, (x, _slice_type(cut)))[1].return_type)
def array_slice(site: Site, items: Any, cut: Any) -> Any:
    kinds = site.kinds[0], _slice_type(site.kinds[1])
    return site.numba(operator.getitem, kinds, (items, _as_numbas_slice(site, cut)))
