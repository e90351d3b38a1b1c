# masthead run --task examples/task.yaml
question: How do heat pumps perform in cold climates, and what do they cost to run?
sections: 3
words: 1800
since: 2022
exclude_domains: [pinterest.com, quora.com]
guidelines:
  - Write for a building owner with no engineering background.
  - Compare air-source and ground-source systems in a table.
formats: [md, pdf, docx]
style: apa
budget: 1.00
