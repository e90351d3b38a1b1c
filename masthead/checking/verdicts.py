"""One statement, held to the evidence. It holds, it is wrong, or code cannot tell."""

import re
from collections.abc import Iterable, Sequence

from masthead.checking.attribution import LOW, Attribution, Grounds, texts_of
from masthead.checking.figures import mismatches
from masthead.checking.figures.arithmetic import Miscalculated, Working, stands_for
from masthead.checking.figures.matching import figures_of, significant_digits
from masthead.checking.figures.quantities import Figure, read_figures
from masthead.checking.grounding import Particulars
from masthead.checking.support import sentence_at
from masthead.models.draft import Result, Statement
from masthead.models.evidence import Excerpt
from masthead.models.report import Derivation
from masthead.text import is_mostly_cjk, one_line

_OF_ITS_TIME = re.compile(
    r"(?i)\b(?:this|last|prior|previous|current) (?:fiscal )?(?:period|year|quarter)"
    r"|year (?:earlier|ago)|[本上][报年期]|期[初末]|[去今]年|同[比期]"
)


class Wrong(Exception):
    """No vote saves the statement. The message names the cause and the cure."""


class Trial:
    """Citations are only ever added. What is unplaced, the Fact Checker must point at."""

    def __init__(self, statement: Statement, claim: Particulars, grounds: Grounds) -> None:
        self.results: list[Result] = []
        self._cited = [grounds.shown[name] for name in statement.passages]
        self._statement, self._claim, self._grounds = statement, claim, grounds
        self._attribution = Attribution(claim)
        self._derivations: list[Derivation] = []
        self._unplaced = list(statement.unplaced)  # A citation that code added does not settle it.

    def of_a_claim(self) -> Statement:
        statement = self._statement
        if not statement.analysis and not statement.calculations:
            self._cite(self._attribution.better_than(self._cited, self._others()))
        derived = self.calculate()
        self._place_all([figure for figure in self._claim.figures if figure not in derived])
        quote = self._carrying_words() if self._cited else ""
        must_point = self._cited and (self._unplaced or not (quote or statement.analysis))
        if statement.fact_checked and any(statement.quote in t for t in texts_of(self._cited)):
            quote = statement.quote or quote
        return statement.but(
            passages=tuple(each.passage.id for each in self._cited),
            derivations=tuple(dict.fromkeys(self._derivations)),
            unplaced=tuple(dict.fromkeys(self._unplaced)),
            needs_quote=bool(must_point),
            quote=quote,
        )

    def of_a_frame(self) -> Statement:
        """Headings, headers, chart titles, limits, lead-ins and formulas cite nothing."""
        self._cited = list(self._grounds.shown.values())
        self._place_all(self._claim.figures)
        return self._statement.but(unplaced=tuple(dict.fromkeys(self._unplaced)))

    def calculate(self) -> list[Figure]:
        """Redoes each calculation, and returns the statement's figures that are their results."""
        figures = [figure for figure in self._claim.figures if figure.amounts]
        derived: list[Figure] = []
        idle: list[Working] = []
        waiting = list(self._statement.calculations)
        for turn, calculation in enumerate(waiting):
            before, placed = len(self._derivations), len(self._unplaced)
            try:
                working = Working(calculation, self._find_input, texts_of(self._cited) or [""])
            except Miscalculated as error:
                if turn < len(self._statement.calculations):  # A later one may give its input.
                    waiting.append(calculation)
                    continue
                raise Wrong(f"Its [calc: {one_line(calculation, 80)}] {error}.") from None
            given = sorted(filter(working.gives, figures), key=lambda figure: figure in derived)
            if not given and (given := list(filter(working.may_give, figures))):
                self._unplaced.append(given[0].text)
            result = mismatches.shown(given[0]) if given else working.in_full()
            inputs = tuple(working.inputs)
            step = Derivation(expression=working.expression, inputs=inputs, result=result)
            self._derivations.insert(before, step)
            passages = tuple(each.passage.id for each in self._cited)
            self._unplaced += working.assumed
            chain, unplaced = tuple(self._derivations[before:]), tuple(self._unplaced[placed:])
            self.results.append(Result(derivations=chain, passages=passages, unplaced=unplaced))
            derived += given
            idle += [working] * (not given)
        # A calculation may stand behind "twice as much". If it was meant for a figure, it is wrong.
        used = [step.expression for step in self._derivations]
        stated = [f for f in figures if f not in derived and not mismatches.is_worked_out(f)]
        stated = [f for f in stated if f.required and not f.exact and f.text not in " ".join(used)]
        meant = [f for f in stated if len(stated) == 1 or not self._carrier(f, self._cited)]
        for working in (each for each in idle if meant and used.count(each.expression) == 1):
            raise Wrong(
                f"Its [calc: {one_line(working.expression, 80)}] gives {working.in_full()}, not "
                f"{mismatches.shown(meant[0])}. Mend the figure, its sign, currency or scale, or "
                "the calculation."
            )
        return derived

    def _find_input(self, operand: Figure) -> Sequence[tuple[Figure, float]]:
        """In a cited passage, among checked results, or in a passage that is then cited too."""
        grounds = self._grounds
        found = stands_for(operand, [f for e in self._cited for f in grounds.figures(e).figures])
        for result in () if found else (*self.results, *grounds.results):
            if found := stands_for(operand, figures_of(result.derivations[0].result).figures):
                self._take_over(result)
                return found
        for excerpt in self._others() if not found and significant_digits(operand) > 2 else ():
            if found := stands_for(operand, grounds.figures(excerpt).figures):
                self._cite([excerpt])
                break
        return found

    def _take_over(self, result: Result) -> None:
        self._derivations += result.derivations
        self._unplaced += result.unplaced
        self._cite(self._grounds.shown[name] for name in result.passages)

    def _place_all(self, figures: Sequence[Figure]) -> None:
        for figure in figures:
            held = (self._grounds.figures(each) for each in self._cited)
            if figure.required or (figure.name and any(each.contradicts(figure) for each in held)):
                self._place(figure)
        absent = self._claim.without_figures().absent_from(texts_of(self._cited))
        for excerpt in self._others() if absent else ():
            if len(rest := absent.absent_from([excerpt.passage.text])) < len(absent):
                absent = rest
                self._cite([excerpt])
        absent = absent.absent_from([self._grounds.draft.brief])
        if absent.addresses:
            raise Wrong("It gives a web address or DOI that no passage has. Leave it out.")
        for _, _, words in absent.quotations:
            if {is_mostly_cjk(e.passage.text) for e in self._cited} == {not is_mostly_cjk(words)}:
                raise Wrong("A translation is no quotation. Drop the marks, or quote the original.")
            quoted = one_line(words, 60)
            raise Wrong(f"No passage has the quotation “{quoted}”. Copy it, or drop the marks.")

    def _place(self, figure: Figure) -> None:
        text, draft = self._claim.text, self._grounds.draft
        is_held = bool(self._carrier(figure, self._cited))
        if self._is_a_result(figure, is_held=is_held) or is_held:
            return
        is_claim = self._statement.is_claim and not self._statement.analysis
        is_name = mismatches.is_a_name(figure, text)
        phrase = text[max(0, figure.start - 3) : figure.end + (not is_name)]
        is_asked = figures_of(draft.brief).find(figure, text)
        if is_name and any(phrase in each for each in (draft.brief, *draft.headings)):
            return
        if (is_asked and not is_claim) or self._is_dated(figure) or self._is_elsewhere(figure):
            return
        held = {each.passage.text: self._grounds.figures(each).figures for each in self._cited}
        cause = mismatches.cause(figure, text, [f for each in held.values() for f in each])
        is_label = figure.exact or figure.dates or (figure.text.isdigit() and phrase in draft.brief)
        may_be_own = is_name or mismatches.is_worked_out(figure) or (is_asked and is_label)
        rivals = (mismatches.has_a_rival(figure, text, *each) for each in held.items())
        if cause == "" or (may_be_own and not any(rivals)):
            self._unplaced.append(figure.text)
            return
        named = f"the {'date' if figure.dates else 'figure'} {mismatches.shown(figure)}"
        cure = "Use the passage's own figure, show a derived one with a [calc: …], or leave it out."
        if other := self._carrier(figure, self._others()):
            cure = (
                f"Cite [{draft.evidence.index(other.passage.id) + 1}] if it means that one. {cure}"
            )
        raise Wrong(cause or f"No {'cited ' * is_claim}passage has {named}. {cure}")

    def _is_a_result(self, figure: Figure, *, is_held: bool) -> bool:
        """Whether it was worked out before, and checked. It then takes that working over."""
        for result in self._grounds.results if not figure.exact else ():
            is_cited = set(result.passages) <= {each.passage.id for each in self._cited}
            is_likely = is_cited + (significant_digits(figure) > 1) > is_held
            if is_likely and figures_of(result.derivations[0].result).find(figure, "a fall"):
                self._take_over(result)
                return True
        return False

    def _is_dated(self, figure: Figure) -> bool:
        """A year or day that a source gives as its own, for a passage that says "this period"."""
        if not mismatches.is_a_time(figure):
            return False
        sources = {each.source.id for each in self._cited}
        kin = [each for each in self._grounds.shown.values() if each.source.id in sources]
        is_relative = any(_OF_ITS_TIME.search(each.passage.text) for each in self._cited)
        held = (f for each in self._cited for f in self._grounds.figures(each).figures)
        dated = self._carrier(figure, kin)
        if dated and (is_relative or not any(map(mismatches.is_a_time, held))):
            self._cite([dated])
            self._unplaced += [figure.text] * (not is_relative)
            return True
        year = figure.dates[0].year if figure.dates else int(figure.amounts[0].value)
        (after,) = read_figures(str(year + 1))
        dating = [each for each in [self._carrier(after, kin)] if each and is_relative]
        if dating or any(figures_of(each.source.query).find(figure) for each in self._cited):
            self._cite(dating)
            self._unplaced.append(figure.text)
        return figure.text in self._unplaced

    def _is_elsewhere(self, figure: Figure) -> bool:
        """Cites another passage that has it, unless that is likely to be chance."""
        others = [each for each in self._others() if self._carrier(figure, [each])]
        for excerpt in sorted(others, key=lambda each: -self._attribution.overlap(each).share):
            statements = self._grounds.draft.statements
            told = (figures_of(s.text) for s in statements if excerpt.passage.id in s.passages)
            is_clear = self._attribution.is_near(figure, excerpt) or (
                (significant_digits(figure) > 1 or self._statement.analysis)
                and any(each.find(figure, self._claim.text) for each in told)
            )
            shared = [each for each in self._claim.figures if self._carrier(each, [excerpt])]
            if is_clear or (
                significant_digits(figure) > 1 and sum(map(significant_digits, shared)) > 2
            ):
                self._cite([excerpt])
                self._unplaced += [figure.text] * (not is_clear)
                return True
        return False

    def _carrying_words(self) -> str:
        """Those closest to its own, or else those around a figure that is not there by chance."""
        closest = self._attribution.overlap(self._attribution.closest(self._cited)).quote
        if self._attribution.share_in(self._cited) >= LOW:
            return closest
        inputs = read_figures("; ".join(each for s in self._derivations for each in s.inputs))
        for figure in (f for f in (*inputs, *self._claim.figures) if significant_digits(f) > 1):
            for excerpt in self._cited:
                if held := self._grounds.figures(excerpt).find(figure, self._claim.text):
                    return sentence_at(excerpt.passage.text, held.start)
        return (closest or self._cited[0].passage.text) if self._derivations else ""

    def _carrier(self, figure: Figure, among: Iterable[Excerpt]) -> Excerpt | None:
        text = self._claim.text
        return next((each for each in among if self._grounds.has(each, figure, text)), None)

    def _others(self) -> list[Excerpt]:
        cited = {each.passage.id for each in self._cited}
        return [each for name, each in self._grounds.shown.items() if name not in cited]

    def _cite(self, excerpts: Iterable[Excerpt]) -> None:
        self._cited += [each for each in excerpts if each not in self._cited]
