"""What pandas and numpy do to a value: indexing, methods, and cuts on a ranking."""

from featlint.code.values import SOME_COLUMN, Kind, Lesson, Place, Value, lessons_of, sides, summary

# Tidying that leaves the rows as they are, or drops the same few from training and test alike.
SAME_ROWS = frozenset(
    """abs add add_constant apply applymap array asarray asmatrix assign astype clip column_stack
    convert_dtypes copy DataFrame deepcopy div drop drop_duplicates dropna exp fill_null fillna
    flatten get_dummies hstack infer_objects interpolate join log log10 log1p map merge mul
    nan_to_num normalize ravel rename replace reset_index reshape round scale select select_dtypes
    Series set_index sort_index sort_values sqrt squeeze sub to_frame to_numpy to_pandas toarray
    todense tolist with_columns argmax""".split()  # noqa: SIM905
)
SOME_ROWS = frozenset({"sample", "head", "tail", "query", "take", "filter"})
TOP_FEW = frozenset({"nlargest", "nsmallest", "head", "tail", "argpartition", "most_common"})
ONE_NUMBER = frozenset(
    {"mean", "median", "quantile", "percentile", "std", "sum", "len", "max", "min", "count"}
)
SHOWS = frozenset({"plot", "bar", "barh", "format", "join", "to_string"})
ADDS_COLUMNS = frozenset({"map", "replace", "merge", "join", "fillna", "hstack", "column_stack"})
# A cut this high removes the target itself or a leak; it does not judge weak signal.
NEAR_ONE = 0.9


def ranking(name: str, rows_of: Value, place: Place, *, correlation: bool = True) -> Value:
    lesson = Lesson(f"a cut on `{name}`", rows_of.table, place, correlation)
    return Value(Kind.RANKING, lessons=frozenset({lesson}))


def cut(ranked: Value, place: Place) -> Value:
    lessons = frozenset(each._replace(place=place.after(each.place)) for each in ranked.lessons)
    return Value(Kind.CHOICE, lessons=lessons)


def compare(left: Value, right: Value, place: Place) -> Value | None:
    """A ranking against a threshold is a cut. Against itself it only picks one of two twins."""
    for ranked, limit in ((left, right), (right, left)):
        if ranked.kind is Kind.RANKING and limit.kind is not Kind.RANKING:
            high = isinstance(limit.constant, int | float) and NEAR_ONE <= abs(limit.constant) <= 1
            return Value() if high else cut(ranked, place)
    return None


def pick(table: Value, key: Value, target: str, place: Place) -> Value:
    """`table[key]`, where the key may hold columns or rows."""
    is_target = key.names_target(target)
    if table.kind is Kind.MATRIX and is_target:
        return table.alike(kind=Kind.RANKING, lessons=cut(table, place).lessons)
    if table.kind in (Kind.GROUPS, Kind.MEANS) and key.kind is not Kind.CHOICE:
        if table.kind is Kind.MEANS and table.column == target:
            return table.alike()
        return table.alike(column=target) if is_target else Value()
    if key.kind is Kind.CHOICE and table.kind is not Kind.OTHER:
        return key.alike()
    if key.kind is Kind.RANKING and table.kind is Kind.NAMES:  # names in the order of a ranking
        return key.alike()
    if table.kind is not Kind.OTHER:
        return table.alike()
    if key.kind is Kind.CHOICE:
        return table.alike(lessons=table.lessons | key.lessons)
    names = key.strings or []
    kept = frozenset(lesson for lesson in table.lessons if lesson.column in names)
    if is_target or isinstance(key.constant, str):
        name = target if is_target else key.constant
        return table.narrowed(name, column=name, lessons=kept)
    if not names:  # whether an encoded column is among them is not known
        kept = table.plain().lessons
    if key.kind in (Kind.NAMES, Kind.RANKING) and (key.items or key.column is None):
        return table.alike(lessons=kept)
    if len(key.rows) > 1 and key.kind is Kind.FOLDS:
        return table.narrowed(key.rows[-1])
    return table.narrowed(key, column=table.column or SOME_COLUMN, lessons=kept)


def method(
    name: str, table: Value, args: list[Value], named: dict[str, Value], target: str, place: Place
) -> Value | None:
    """`table.name(...)` or `np.name(table, ...)`; None if the reader does not know it."""
    given = [*args, *named.values()]
    if table.kind in (Kind.GROUPS, Kind.MEANS):
        return _grouped(name, table, given, target, place)
    if table.kind not in (Kind.OTHER, Kind.SEEN, Kind.UNSEEN):
        return _about_columns(name, table, given, target, place)
    if name in ("corr", "corrwith"):
        other = args[0] if args else named.get("other")
        if other is None or other.strings:
            return ranking(name, table.alike(column=None), place).alike(kind=Kind.MATRIX)
        return pair(name, table, other, target, place)
    if name == "groupby":
        return Value(Kind.GROUPS, table.table, column=target if table.column == target else None)
    if name == "pop" and args:
        return pick(table, args[0], target, place)
    chosen = [value for value in given if value.kind is Kind.CHOICE]
    if chosen and name in ("drop", "filter", "select", "reindex", "delete", "DataFrame"):
        return table.alike(lessons=table.lessons | lessons_of(chosen))
    if name == "drop":
        return _drop(table, args, named)
    if name in SOME_ROWS:
        return table.narrowed(object())
    # Given one side of a split, it is some other object's method that happens to share the name.
    if name not in SAME_ROWS or (args and len(sides(args[0].rows)) > len(sides(table.rows))):
        return None
    lessons = table.lessons
    if name in ADDS_COLUMNS:
        lessons = lessons.union(*(_encoding(value, target, place) for value in given))
    if name == "assign":
        lessons = lessons.union(*(in_column(value, column) for column, value in named.items()))
    inner = name == "merge" and named.get("how", Value()).constant != "left"
    if inner and lessons == table.lessons:
        return table.narrowed(object())
    return table.alike(lessons=lessons)


def pair(name: str, first: Value, second: Value, target: str, place: Place) -> Value:
    """A correlation of two things, which ranks the one if the other is the target."""
    if (first.column == target) == (second.column == target):
        return Value()
    feature = second if first.column == target else first
    if feature.kind is not Kind.OTHER:  # predictions, and so a score
        return Value()
    return ranking(name, feature, place)


def _encoding(means: Value, target: str, place: Place) -> frozenset[Lesson]:
    if means.kind is not Kind.MEANS or means.column != target:
        return frozenset()
    return frozenset(each._replace(place=each.place.after(place)) for each in means.lessons)


def in_column(value: Value, column: str) -> frozenset[Lesson]:
    """The lessons that a table gains when this value becomes one of its columns."""
    if value.kind is not Kind.OTHER:
        return frozenset()
    return frozenset(each._replace(column=column) for each in value.lessons)


def _drop(table: Value, args: list[Value], named: dict[str, Value]) -> Value:
    axis = named.get("axis") or (args[1] if len(args) > 1 else Value())
    labels = named.get("columns") or named.get("labels") or (args[0] if args else Value())
    if "columns" not in named and axis.constant not in (1, "columns") and not labels.strings:
        return table.narrowed(object())
    gone = labels.strings
    return table.keeping(lambda lesson: lesson.column not in gone) if gone else table.plain()


def _about_columns(name: str, table: Value, given: list[Value], target: str, place: Place) -> Value:
    by_target = any(value.names_target(target) for value in given)
    if table.kind is Kind.MATRIX and by_target and name in ("nlargest", "sort_values", "get"):
        table = table.alike(kind=Kind.RANKING)
    if table.kind is Kind.RANKING:
        if name in TOP_FEW:
            return cut(table, place)
        if name in ("gt", "ge", "lt", "le") and given:
            return compare(table, given[0], place) or Value()
    if name in ONE_NUMBER or name in SHOWS or (name == "to_dict" and table.kind is Kind.CHOICE):
        return Value()
    return summary([table, *given]) or Value()


def _grouped(name: str, groups: Value, given: list[Value], target: str, place: Place) -> Value:
    if groups.kind is Kind.MEANS:
        kept = name in SAME_ROWS or name == "to_dict"
        return groups.alike() if kept else Value()
    asks_mean = any(value.constant == "mean" or value.name == "numpy.mean" for value in given)
    lesson = Lesson("the target's mean by group", groups.rows, place, column=SOME_COLUMN)
    if name == "mean" or (name in ("agg", "aggregate") and asks_mean):
        return groups.alike(kind=Kind.MEANS, lessons=frozenset({lesson}))
    if name == "transform" and asks_mean and groups.column == target:
        return Value(lessons=frozenset({lesson}))
    return Value()
