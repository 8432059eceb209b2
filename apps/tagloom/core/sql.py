"""Short cuts for the busiest paths, where Django takes longer than the database does."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from functools import cache, wraps
from itertools import chain, count, cycle, islice
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import (
    BigIntegerField,
    CharField,
    Expression,
    ExpressionWrapper,
    F,
    Field,
    JSONField,
    Model,
    QuerySet,
    query,
)
from django.db.models.expressions import RawSQL
from django.db.models.utils import create_namedtuple_class

from tagloom.core.chunks import batched

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

LARGEST_INTEGER = 2**63 - 1
MOST_PREPARED_IDS = 512
ROWS_A_STATEMENT = 64
PLAIN = frozenset({int, bool, float, type(None)})


class _Parameter(Expression):
    """Stands in for a value while its query is compiled."""

    def __init__(self, place: int) -> None:
        super().__init__(BigIntegerField())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Compile a function's queryset once, and from then on only run it.

    Positional arguments are numbers, strings, times or collections of ids. They become the query's
    parameters, so `build` may only pass them to lookups. Keyword arguments choose between
    differently built queries.
    """

    @cache
    def compiled(sizes: tuple[int | None, ...], **variant: Any) -> _Query:
        parameters = map(_Parameter, count())
        stand_ins = [
            RawSQL(_places(size), list(islice(parameters, size))) if size else next(parameters)
            for size in sizes
        ]
        return _Query(cast(Any, build)(*stand_ins, **variant))

    @wraps(build)
    def run(*arguments: Arguments.args, **variant: Arguments.kwargs) -> list[Row]:
        sizes: list[int | None] = []
        values: list[Any] = []
        for each in cast(Any, arguments):
            if isinstance(each, int | str | float | datetime):
                sizes.append(None)
                values.append(each)
            elif 0 < len(each) <= MOST_PREPARED_IDS:
                # Filled up to a power of two, so that few forms of a query are compiled.
                sizes.append(size := 1 << (len(each) - 1).bit_length())
                values.extend(islice(cycle(each), size))
            else:
                return list(build(*arguments, **variant)) if each else []
        if any(isinstance(value, int) and abs(value) > LARGEST_INTEGER for value in values):
            return []
        return compiled(tuple(sizes), **cast(Any, variant)).run(values)

    return run


def uninterpreted(name: str) -> Expression:
    """A boolean column that may come as 0 or 1, since Django converts each in Python for SQLite."""
    return ExpressionWrapper(F(name), Field())


class _Query:
    """What Django works out anew for each run of a queryset."""

    def __init__(self, queryset: Any) -> None:
        self.compiler = compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.slots = compiler.as_sql()
        self.width = compiler.col_count
        self.converters = compiler.get_converters([c for c, *_ in compiler.select[: self.width]])
        self.read: Callable[[Sequence[Any]], Any]
        match queryset._iterable_class:
            case query.ModelIterable:
                self.read = _instance_reader(compiler)
            case query.FlatValuesListIterable:
                self.read = itemgetter(0)
            case query.NamedValuesListIterable:
                self.read = cast(Any, create_namedtuple_class(*queryset._fields))._make
            case query.ValuesListIterable:
                self.read = tuple

    def run(self, values: Sequence[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        as_stored = connection.ops.adapt_datetimefield_value
        values = [as_stored(each) if isinstance(each, datetime) else each for each in values]
        params = [values[slot.place] if type(slot) is _Parameter else slot for slot in self.slots]
        with connection.cursor() as cursor:
            cursor.execute(self.sql, params)
            rows = cursor.fetchall()
        if rows and len(rows[0]) > self.width:  # DISTINCT selects the columns that it orders by
            rows = [row[: self.width] for row in rows]
        if self.converters:
            rows = self.compiler.apply_converters(rows, self.converters)
        return list(map(self.read, rows))


def _instance_reader(compiler: Any) -> Callable[[Sequence[Any]], Model]:
    model, places = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [column.target.attname for column, *_ in compiler.select[own]]
    populators: Any = query.get_related_populators
    related = populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def read(row: Sequence[Any]) -> Model:
        instance: Model = model.from_db(DEFAULT_DB_ALIAS, names, row[own])
        for populator in related:
            populator.populate(row, instance)
        for name, place in compiler.annotation_col_map.items():
            setattr(instance, name, row[place])
        return instance

    return read


def _places(size: int) -> str:
    return ", ".join(["%s"] * size)


@cache
def _fields(model: type[Model], *names: str) -> list["Field[Any, Any]"]:
    return [cast("Field[Any, Any]", model._meta.get_field(name)) for name in names]


@cache
def _insertion(model: type[Model], *names: str) -> str:
    columns = ", ".join(f'"{field.column}"' for field in _fields(model, *names))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({_places(len(names))})'


def _adapted(field: "Field[Any, Any]", values: Sequence[Any], connection: Any) -> Sequence[Any]:
    if isinstance(field, JSONField):
        distinct = {id(value): value for value in values}
        texts = {key: field.get_db_prep_save(value, connection) for key, value in distinct.items()}
        return [texts[id(value)] for value in values]
    kinds = set(map(type, values))
    if kinds <= PLAIN or (kinds == {str} and isinstance(field, CharField)):
        return values
    adapted = {value: field.get_db_prep_save(value, connection) for value in set(values)}
    return [adapted[value] for value in values]


def _adapted_row(model: type[Model], values: dict[str, Any], connection: Any) -> list[Any]:
    pairs = zip(_fields(model, *values), values.values(), strict=True)
    return [_adapted(field, [value], connection)[0] for field, value in pairs]


def insert_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Like `bulk_create` without the instances, so without defaults or the new ids."""
    if not (given := list(zip(*rows, strict=True))):
        return
    connection, fields = connections[DEFAULT_DB_ALIAS], _fields(model, *columns)
    adapted = (_adapted(*each, connection) for each in zip(fields, given, strict=True))
    values, sql = list(zip(*adapted, strict=True)), _insertion(model, *columns)
    with connection.cursor() as cursor:
        if grouped := len(values) - len(values) % ROWS_A_STATEMENT:
            groups = [list(chain(*some)) for some in batched(values[:grouped], ROWS_A_STATEMENT)]
            more = f", ({_places(len(columns))})" * (ROWS_A_STATEMENT - 1)
            cursor.executemany(sql + more, groups)
        cursor.executemany(sql, values[grouped:])


def insert(instance: Model) -> None:
    """Like `save` for a new instance, without signals."""
    connection, model = connections[DEFAULT_DB_ALIAS], type(instance)
    names = [each.attname for each in model._meta.fields if not each.primary_key]
    values = _adapted_row(model, {name: getattr(instance, name) for name in names}, connection)
    with connection.cursor() as cursor:
        cursor.execute(f'{_insertion(model, *names)} RETURNING "{model._meta.pk.column}"', values)
        [[instance.pk]] = cursor.fetchall()
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS


def update_rows(model: type[Model], ids: Collection[int], **values: Any) -> None:
    settings = ", ".join(f'"{field.column}" = %s' for field in _fields(model, *values))
    params = _adapted_row(model, values, connections[DEFAULT_DB_ALIAS])
    _for_ids(f'UPDATE "{model._meta.db_table}" SET {settings}', params, model, ids)


def update_each(model: type[Model], name: str, values: Iterable[tuple[int, float]]) -> None:
    """Like `bulk_update` of one number, from pairs of an id and a value."""
    column, table, pk = _fields(model, name)[0].column, model._meta.db_table, model._meta.pk.column
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        sql = f'UPDATE "{table}" SET "{column}" = %s WHERE "{pk}" = %s'
        cursor.executemany(sql, [(value, each) for each, value in values])


def increase(model: type[Model], pk: int, name: str, by: int) -> None:
    column = _fields(model, name)[0].column
    _for_ids(f'UPDATE "{model._meta.db_table}" SET "{column}" = "{column}" + %s', [by], model, [pk])


def delete_rows(model: type[Model], ids: Collection[int]) -> None:
    """For rows that nothing refers to."""
    _for_ids(f'DELETE FROM "{model._meta.db_table}"', [], model, ids)


def _for_ids(sql: str, params: list[Any], model: type[Model], ids: Collection[int]) -> None:
    if ids:
        where = f'WHERE "{model._meta.pk.column}" IN ({_places(len(ids))})'
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(f"{sql} {where}", [*params, *ids])
