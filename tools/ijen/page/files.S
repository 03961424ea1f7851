// The page's files, built into the tool so that it works anywhere and offline. Each ends with a zero.
.macro embed name, path
  .globl \name
  .hidden \name
\name:
  .incbin "\path"
  .byte 0
.endm

  .section .rodata
  embed ijen_page_html, index.html
  embed ijen_page_style, page.css
  embed ijen_page_script, page.js
  embed ijen_page_charts, chart.min.js

  .section .note.GNU-stack, "", @progbits
