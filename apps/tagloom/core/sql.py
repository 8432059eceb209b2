"""Two short cuts for the busiest paths, where Django takes longer than the database does."""

import copy
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, Field, JSONField, Model, QuerySet
from django.db.models.expressions import RawSQL

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

LARGEST_INTEGER = 2**63 - 1


class _Parameter(Expression):
    """Stands in for a positional argument while its query is compiled."""

    def __init__(self, place: int) -> None:
        super().__init__(BigIntegerField())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Compile a function's queryset once, and from then on only run it.

    Positional arguments are integers or strings that become the query's parameters, so `build`
    may only pass them to lookups. Keyword arguments choose between differently built queries.
    """

    @cache
    def compiled(count: int, **variant: Any) -> tuple[Any, Any, str, Sequence[Any]]:
        queryset = cast(Any, build)(*map(_Parameter, range(count)), **variant)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, slots = compiler.as_sql()
        # The same for every run, and for a wide row dearer to work out than to apply.
        selected = [column for column, *_ in compiler.select[: compiler.col_count]]
        converters = compiler.get_converters(selected)
        compiler.get_converters = lambda columns: converters
        return queryset, compiler, sql, slots

    @wraps(build)
    def run(*values: Arguments.args, **variant: Arguments.kwargs) -> list[Row]:
        if any(isinstance(value, int) and abs(value) > LARGEST_INTEGER for value in values):
            return []
        template, compiler, sql, slots = compiled(len(values), **cast(Any, variant))
        params = [values[slot.place] if isinstance(slot, _Parameter) else slot for slot in slots]
        # Copies that hand Django's own row reader the finished SQL, on this thread's connection.
        compiler = copy.copy(compiler)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, params)
        query = copy.copy(template.query)
        query.get_compiler = lambda *args, **kwargs: compiler
        queryset = template.__class__(template.model, query)
        queryset._fields = template._fields
        return list(template._iterable_class(queryset))

    return run


def prepared_for_ids(
    build: Callable[[Collection[int]], QuerySet[Any, Row]],
) -> Callable[[Collection[int]], list[Row]]:
    """For a query by several ids, which on the busy paths are just one."""
    for_one = prepared(lambda only: build(cast(Any, RawSQL("%s", [only]))))
    return lambda ids: for_one(*ids) if len(ids) == 1 else list(build(ids))


def _adapted(field: "Field[Any, Any]", values: Sequence[Any], connection: Any) -> Sequence[Any]:
    if isinstance(field, JSONField):
        return [field.get_db_prep_save(value, connection) for value in values]
    if set(map(type, values)) <= {int, bool, type(None)}:
        return values
    adapted = {value: field.get_db_prep_save(value, connection) for value in set(values)}
    return [adapted[value] for value in values]


def insert_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Like `bulk_create` without the instances, so without defaults or the new ids."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [cast("Field[Any, Any]", model._meta.get_field(name)) for name in columns]
    if not (given := list(zip(*rows, strict=True))):
        return
    adapted = (_adapted(*each, connection) for each in zip(fields, given, strict=True))
    values = list(zip(*adapted, strict=True))
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({places})", values
        )
