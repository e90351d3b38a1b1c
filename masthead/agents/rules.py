"""The rules that code holds every sentence to. Each agent that writes is told all of them."""

CITING = """\
- End every sentence, list item and table row that states a fact with the labels of the passages \
that carry it: "Output rose 4% in 2023 [3]." Use only the labels given. Write no link, address or \
reference list.
- State nothing that those passages do not. Keep their figures, signs, dates and hedges, and say \
whose claim or forecast a thing is. You may round or convert a figure. Give its unit and scale, \
in a table in the header: "Sales ($m)".
- Each figure that you work out shows its arithmetic, one [calc] each. After each input, put @ and \
its place: a passage's label, "result" for a figure worked out before, or "assumed". "Together \
they hold 1,500, or 12% [2][5] [calc: 1200@2 + 300@5] [calc: 1500@result / 12480@5 * 100]." It may \
use + - * / ^, sum, mean, median, min, max, count(Oslo, Bern) and rank(its figure, the others).
- You may set figures of your own, or the user's: a scenario, target, threshold, deadline, weight \
or score. Word it as one, and end that sentence or table row in [assumption]: "If only 20 sites \
open, sales are $1.12m [3] [assumption] [calc: 20@assumed * 56000@3]." Later sentences may use the \
figure. Never mark a fact so.
- Quotation marks are for a passage's exact words, never a translation.
- Your own inference ends in [analysis]. Like a heading or an [unknown] line, it brings no new \
fact or figure.
- Where sources disagree, give both figures, each with its date and scope, and add [disputed].
- Write whole sentences: none trails off, or has a source's table or heading run into it."""

OPEN_QUESTIONS = """\
- Where the passages leave a question of the section unanswered, do not fill the hole, and do not \
say in the text that sources lack it. End with a line for each, at most four, which names what is \
missing and gives a search for it in the sources' language: "[unknown] Acme's prices after the \
merger. Search: Acme price list increase". It will be looked up. List only what the reader needs."""
