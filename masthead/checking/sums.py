"""Redoes a statement's calculations, with each input taken from the place that its writer named."""

import re

from masthead.checking.basis import Basis, texts_of
from masthead.checking.figures.arithmetic import Input, Miscalculated, Place, Working
from masthead.checking.figures.matching import figures_of, same_size
from masthead.checking.figures.mismatches import is_worked_out, shown
from masthead.checking.figures.quantities import Figure
from masthead.checking.quotations import locate
from masthead.drafts.markers import BINDING
from masthead.models.claims import Derivation, Operand, RemovalCause, Span
from masthead.models.draft import Result, Statement
from masthead.text import one_line

_COUNT = re.compile(r"count ?[(（](.+)[)）]", re.IGNORECASE)


class Wrong(Exception):
    """A fault that no vote overrules. Its message tells the Reviser what to mend."""

    def __init__(self, cause: RemovalCause, detail: str, advice: str, see: str = "") -> None:
        """`see` is an uncited passage that the Reviser should be shown."""
        super().__init__(advice)
        self.cause, self.detail, self.see = cause, detail, see


def _figures_in(result: Result) -> list[Figure]:
    return figures_of(result.derivations[0].result).figures


class Sums:
    """All calculations of one statement. Making it raises `Wrong` if one does not come out."""

    def __init__(self, statement: Statement, basis: Basis) -> None:
        self.results: list[Result] = []
        self.derived: list[Figure] = []  # The statement's figures that are results.
        self.inputs: list[Input] = []
        self.constants: list[float] = []
        self._statement, self._basis = statement, basis
        self._claim, self._cited = basis.particulars(statement), basis.cited_by(statement)
        self._figures = [figure for figure in self._claim.figures if figure.amounts]
        self._unstated: list[Working] = []
        waiting = list(statement.calculations)
        for turn, calculation in enumerate(waiting):
            try:
                self._redo(calculation)
            except Miscalculated as error:
                if turn >= len(statement.calculations):
                    raise _miscalculated(calculation, str(error)) from None
                waiting.append(calculation)  # A later one may give its input.
        self._require_results()

    def is_an_input(self, figure: Figure) -> bool:
        return any(same_size(figure, each.held) for each in self.inputs)

    def _redo(self, calculation: str) -> None:
        if counted := _COUNT.fullmatch(re.sub(BINDING, "", calculation)):
            names = [name.strip() for name in re.split(r", |[，、]|,(?!\d)", counted[1])]
            working, operands = Working(str(len(names))), [*map(self._counted, names)]
            working.expression = with_units = counted[0]
        else:
            working = Working(calculation, self._places, "\n".join(texts_of(self._cited)))
            names = [each.written.text for each in working.inputs]
            operands, with_units = [*map(_operand, working.inputs)], working.with_units()
        unplaced = working.unplaced
        figures = sorted(self._figures, key=lambda f: (f in self.derived, f.amounts[0].step))
        # A score of 4 in a row is an input of the row's total, and must not pass for that total.
        for name in names if self._statement.assumption else ():
            scores = [figure for figure in figures if figure.text == name]
            figures = [figure for figure in figures if figure not in scores[:1]]
        given = [*filter(working.gives, figures)]
        if not given and (given := [*filter(working.may_give, figures)]):
            unplaced = [*unplaced, given[0].text]
        own = Derivation(
            expression=working.expression,
            inputs=tuple(names),
            result=shown(given[0]) if given else working.in_full(),
            operands=tuple(operands),
            working=with_units,
        )
        result = Result(
            derivations=(own,),
            passages=tuple(each.span.passage for each in operands if each.span),
            unplaced=tuple(unplaced),
            rests_on=tuple(e.place.assumption for e in working.inputs if e.place.assumption),
        )
        earlier = [each.place.result for each in working.inputs if each.place.result]
        self.results.append(Result.joined([result, *earlier]))
        self.derived += given
        self.inputs += working.inputs
        self.constants += working.constants
        self._unstated += [working] * (not given)

    def _counted(self, name: str) -> Operand:
        for passage in (each.passage for each in self._cited):
            if found := locate(name, passage.text):
                span = Span(passage=passage.id, start=found[0], end=found[1])
                return Operand(text=name, origin="passage", span=span)
        raise Miscalculated(f"counts “{name}”, which is in no cited passage")

    def _places(self, binding: str, is_small: bool) -> list[list[Place]]:
        """Where an input with this binding may come from, in order of preference."""
        statement, basis = self._statement, self._basis
        cited = [Place(basis.figures(each).figures, each.passage.id) for each in self._cited]
        own = [Place(_figures_in(each), result=each) for each in self.results]
        earlier = [Place(_figures_in(each), result=each) for each in basis.results]
        set_here = [Place(self._figures, assumption=statement.text)] * statement.assumption
        block = {s.text for s in basis.draft.statements if s.block == statement.block}
        near = [*set_here, *(each for each in basis.assumptions if each.assumption in block)]
        if binding == "@result":
            return [own, earlier]
        if binding == "@assumed":
            brief = Place(figures_of(basis.draft.brief).figures, assumption=basis.draft.brief)
            return [near, basis.assumptions, [brief], own, earlier]
        if binding:
            return [[place for place in cited if binding == f"@{{{place.passage}}}"]]
        if is_small:  # A bare 4 would match some other sentence's figure by chance.
            return [set_here, cited, own]
        names = set(statement.passages)
        of_cited = [each for each in earlier if each.result and names >= set(each.result.passages)]
        return [cited, own, of_cited, set_here, basis.assumptions]

    def _require_results(self) -> None:
        """A sum may stand behind words, as in "twice as much". But not beside another figure."""
        statement, basis = self._statement, self._basis
        stated = [f for f in self._figures if f.required and not f.exact and f not in self.derived]
        stated = [f for f in stated if not self.is_an_input(f)]
        stated = [f for f in stated if statement.assumption or not is_worked_out(f)]
        meant = [
            figure
            for figure in stated
            if len(stated) == 1
            or not any(basis.has(each, figure, self._claim.text) for each in self._cited)
        ]
        used = {e.place.result.derivations[0].expression for e in self.inputs if e.place.result}
        for working in self._unstated:
            if working.expression not in used and (meant or statement.assumption):
                stating = shown(meant[-1]) if meant else "any figure of the sentence"
                raise _miscalculated(
                    working.expression,
                    f"gives {working.in_full()}, not {stating}. Mend the figure, its sign, "
                    "currency or scale, or the calculation",
                )


def _operand(found: Input) -> Operand:
    place, held = found.place, found.held
    if not place.passage:
        return Operand(text=found.with_unit, origin="result" if place.result else "assumption")
    span = Span(passage=place.passage, start=held.start, end=held.end)
    return Operand(text=found.with_unit, origin="passage", span=span)


def _miscalculated(calculation: str, problem: str) -> Wrong:
    written = one_line(re.sub(BINDING, "", calculation), 80)
    return Wrong("miscalculated", written, f"Its [calc: {written}] {problem}.")
