# The pages, in reading order. `riddler new "Title"` adds one under "More puzzles".
format: jb-book
root: chapters/index
parts:
  - caption: Appendices
    chapters:
      - file: chapters/teaching
      - file: chapters/reference
