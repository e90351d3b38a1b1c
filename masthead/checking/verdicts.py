"""Code's verdict on one statement: it holds, it is wrong, or code cannot tell."""

import re
from collections.abc import Iterable
from dataclasses import replace

from masthead.checking.basis import Basis, texts_of
from masthead.checking.figures import mismatches
from masthead.checking.figures.arithmetic import Place
from masthead.checking.figures.matching import figures_of, same_size, significant_digits
from masthead.checking.figures.quantities import Figure, read_figures
from masthead.checking.sums import Sums, Wrong
from masthead.checking.support import overlap
from masthead.models.draft import Result, Statement
from masthead.models.evidence import Excerpt
from masthead.text import is_mostly_cjk, one_line

# The share of a claim's words that an uncited passage needs to be shown to the Fact Checker.
_WORTH_SUGGESTING, _WORTH_IT_WITH_A_FIGURE = 0.6, 0.35
_OF_ITS_TIME = re.compile(
    r"(?i)\b(?:this|last|prior|previous|current) (?:fiscal )?(?:period|year|quarter)"
    r"|year (?:earlier|ago)|[本上][报年期]|期[初末]|[去今]年|同[比期]"
)
_CURE = (
    "Use the passage's own figure, show a derived one with a [calc: …], mark a figure of your own "
    "[assumption], or leave it out."
)


class Trial:
    """Looks for each figure, quotation and address of a statement.

    Where only an uncited passage has one, that passage is suggested to the Fact Checker. It is
    cited only if the Fact Checker then passes the claim.
    """

    def __init__(self, statement: Statement, basis: Basis, *, is_claim: bool) -> None:
        """Headings and the like are no claims. They may draw on any passage, and cite none."""
        self._statement, self._basis, self._is_claim = statement, basis, is_claim
        self._is_a_fact = is_claim and not statement.analysis
        self._claim = basis.particulars(statement)
        self._cited = basis.cited_by(statement) if is_claim else [*basis.shown.values()]
        self._sums = Sums(statement, basis)
        self._results = list(self._sums.results)
        self._suggested: list[Excerpt] = []
        self._unplaced: list[str] = []
        self._rests_on: list[str] = []
        self._sets_a_figure = False

    def verdict(self) -> Statement:
        statement, draft = self._statement, self._basis.draft
        for figure in self._claim.figures:
            held = (self._basis.figures(each) for each in self._cited)
            is_misnamed = figure.name and any(each.contradicts(figure) for each in held)
            if (figure.required or is_misnamed) and figure not in self._sums.derived:
                self._place(figure)
        self._place_quotations()
        results = Result.joined(self._results)
        if self._is_claim and not set(results.passages) <= set(statement.passages):
            self._suggested += [self._basis.shown[name] for name in results.passages]
            self._unplaced.append(results.derivations[0].result)
        if self._is_a_fact and not (results.derivations or statement.assumption):
            self._suggest_by_wording()
        rests_on = dict.fromkeys([*self._rests_on, *results.rests_on])
        # A summary that repeats a section's assumption sets none. A user's figure is listed once.
        repeats = rests_on.keys() & set(draft.assumptions) and not self._sets_a_figure
        is_users = any(each.place.assumption == draft.brief != "" for each in self._sums.inputs)
        suggested = (each.passage.id for each in self._suggested if each not in self._cited)
        return statement.but(
            derivations=results.derivations if self._is_claim else (),
            suggested=tuple(dict.fromkeys(suggested)),
            unplaced=tuple(dict.fromkeys([*self._unplaced, *results.unplaced])),
            assumption=is_users or (statement.assumption and not repeats),
            assumed=statement.assumption or bool(rests_on),
            rests_on=tuple(text for text in rests_on if text != statement.text),
        )

    def _place(self, figure: Figure) -> None:
        """Returns if the figure is accounted for or left to the Fact Checker. Else it is wrong."""
        text, draft = self._claim.text, self._basis.draft
        if self._carrier(figure, self._cited) or self._is_a_result(figure):
            return
        if self._is_assumed(figure) or self._sums.is_an_input(figure):
            return
        is_name = mismatches.is_a_name(figure, text)
        phrase = text[max(0, figure.start - 3) : figure.end + (not is_name)]
        is_asked = figures_of(draft.brief).find(figure, text)
        if is_name and any(phrase in each for each in (draft.brief, *draft.headings)):
            return
        if is_asked and not self._is_a_fact:
            return
        if not (self._is_dated(figure) or self._is_elsewhere(figure)):
            is_label = (
                figure.exact or figure.dates or (figure.text.isdigit() and phrase in draft.brief)
            )
            self._refute(figure, may_be_own=bool(is_name or (is_asked and is_label)))
        self._unplaced.append(figure.text)

    def _refute(self, figure: Figure, *, may_be_own: bool) -> None:
        """Raises `Wrong` for a figure that no passage has, unless it may be right all the same."""
        text, name = self._claim.text, mismatches.shown(figure)
        held = {each.passage.text: self._basis.figures(each).figures for each in self._cited}
        found = mismatches.mismatch(figure, text, [f for each in held.values() for f in each])
        # A zero may stand for a dash, or for something that the passage says there is none of.
        is_constant = any(each.value in (0, *self._sums.constants) for each in figure.amounts[:1])
        if (found and not found.fault) or is_constant or mismatches.counts_from_today(figure, text):
            return
        rivals = (mismatches.has_a_rival(figure, text, *each) for each in held.items())
        if mismatches.is_worked_out(figure):
            may_be_own |= not self._is_a_fact or mismatches.is_the_writers_count(figure, text)
        if may_be_own and not any(rivals):
            return
        if found:
            theirs = mismatches.shown(found.held)
            advice = f"The passage gives {theirs}, so {name} has the wrong {found.fault}. Mend it."
            raise Wrong("figure_differs", theirs, advice)
        advice = f"No {'cited ' * self._is_a_fact}passage has {name}."
        if other := self._carrier(figure, self._others()):
            label = self._basis.draft.evidence.index(other.passage.id) + 1
            advice += f" Cite [{label}] if it means that one."
        raise Wrong(
            "figure_not_found", name, f"{advice} {_CURE}", other.passage.id if other else ""
        )

    def _is_a_result(self, figure: Figure) -> bool:
        """Whether it was worked out in another sentence. It then takes over that working."""
        statement, is_distinct = self._statement, significant_digits(figure) > 1
        is_free = not (figure.exact or self._sums.is_an_input(figure))
        found = []
        for result in self._basis.results if is_free else ():
            is_cited = result.passages and set(result.passages) <= set(statement.passages)
            is_likely = is_distinct or (is_cited and not figure.is_small_count)
            held = figures_of(result.derivations[0].result).find(figure, "a fall")
            if held and is_likely and not set(result.passages) & set(statement.dropped):
                found.append((held.amounts[:1] != figure.amounts[:1], result))
        # A result that is this very figure comes before one that only rounds to it.
        self._results += [result for _, result in sorted(found, key=lambda each: each[0])[:1]]
        return bool(found)

    def _is_assumed(self, figure: Figure) -> bool:
        """Whether an assumption sets it. The Fact Checker judges whether the sentence says so."""
        statement, basis = self._statement, self._basis
        is_common = mismatches.is_a_time(figure) or mismatches.is_worked_out(figure)
        if is_common and self._is_a_fact and statement.passages and not statement.assumption:
            return False
        places = basis.assumptions
        if statement.assumption:  # It may repeat another section's, but a row's scores are its own.
            inherited = () if statement.kind == "row" else basis.draft.assumptions
            places = [each for each in places if each.assumption in inherited]
        setting = [each.assumption for each in places if _sets(each, figure)]
        self._rests_on += setting[:1]
        self._sets_a_figure |= statement.assumption and not setting
        self._unplaced += [figure.text] * bool(setting or statement.assumption)
        return bool(setting or statement.assumption)

    def _is_dated(self, figure: Figure) -> bool:
        """Whether it is a year or day that the source gives elsewhere, as in a title or header."""
        if not mismatches.is_a_time(figure):
            return False
        sources = {each.source.id for each in self._cited}
        kin = [e for e in self._others() if e.source.id in sources]
        is_relative = any(_OF_ITS_TIME.search(each.passage.text) for each in self._cited)
        dating = self._carrier(figure, kin)
        if is_relative and not dating:  # "A year earlier".
            year = figure.dates[0].year if figure.dates else int(figure.amounts[0].value)
            dating = self._carrier(read_figures(str(year + 1))[0], [*self._cited, *kin])
        self._suggested += [dating] if dating else []
        return bool(dating) or any(figures_of(e.source.query).find(figure) for e in self._cited)

    def _is_elsewhere(self, figure: Figure) -> bool:
        """Suggests an uncited passage that has it, unless that is likely to be chance."""
        text, statements = self._claim.text, self._basis.draft.statements
        others = [each for each in self._others() if self._carrier(figure, [each])]
        for excerpt in sorted(others, key=lambda each: -overlap(text, each.passage.text).share):
            share, closest = overlap(text.replace(figure.text, " "), excerpt.passage.text)
            is_near = share >= _WORTH_IT_WITH_A_FIGURE and figures_of(closest).find(figure, text)
            told = (figures_of(s.text) for s in statements if excerpt.passage.id in s.passages)
            is_told = any(each.find(figure, text) for each in told)
            shared = [each for each in self._claim.figures if self._carrier(each, [excerpt])]
            is_rare = is_told or sum(map(significant_digits, shared)) > 2
            is_distinct = significant_digits(figure) > 1
            if is_near or (is_distinct and is_rare) or (is_told and not self._is_a_fact):
                self._suggested.append(excerpt)
                return True
        return False

    def _place_quotations(self) -> None:
        absent = replace(self._claim, figures=()).absent_from(texts_of(self._cited))
        for excerpt in self._others() if absent else ():
            if len(rest := absent.absent_from([excerpt.passage.text])) < len(absent):
                self._unplaced += [each.words for each in (*absent.quotations, *absent.addresses)]
                self._suggested.append(excerpt)
                absent = rest
        absent = absent.absent_from([self._basis.draft.brief])
        if absent.addresses:
            advice = "It gives a web address or DOI that no passage has. Leave it out."
            raise Wrong("address_not_found", "", advice)
        for _, _, words in absent.quotations:
            quoted = one_line(words, 60)
            advice = f"No passage has the quotation “{quoted}”. Copy it, or drop the marks."
            if {is_mostly_cjk(e.passage.text) for e in self._cited} == {not is_mostly_cjk(words)}:
                advice = "A translation is no quotation. Drop the marks, or quote the original."
            raise Wrong("quotation_not_found", quoted, advice)

    def _suggest_by_wording(self) -> None:
        """The writer may have given the wrong label, or none."""

        def share(excerpt: Excerpt) -> float:
            return overlap(self._claim.text, excerpt.passage.text).share

        if not self._suggested and all(share(each) < _WORTH_SUGGESTING for each in self._cited):
            likely = [each for each in self._others() if share(each) >= _WORTH_SUGGESTING]
            self._suggested += sorted(likely, key=share)[-1:]

    def _carrier(self, figure: Figure, among: Iterable[Excerpt]) -> Excerpt | None:
        text = self._claim.text
        return next((each for each in among if self._basis.has(each, figure, text)), None)

    def _others(self) -> list[Excerpt]:
        """The uncited passages, apart from those whose citation a revision has taken off."""
        taken = {*(each.passage.id for each in self._cited), *self._statement.dropped}
        return [each for name, each in self._basis.shown.items() if name not in taken]


def _sets(assumption: Place, figure: Figure) -> bool:
    if figure.dates:
        return bool(figures_of(assumption.assumption).find(figure))
    return any(figure.text == own.text or same_size(figure, own) for own in assumption.figures)
