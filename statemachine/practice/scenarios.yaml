# Named scenarios. The steps are described in docs/practice-site.md.

default:
  - {say: "You asked: {start}", over: 0.15}

plain:
  - think: 0.3
  - say: |-
      A chat site streams its answer a few words at a time, so the page holds a fragment until the very end.

      This is the last sentence.
    over: 0.8

preamble:
  - {commentary: "Let me look into that before I answer.", over: 0.2}
  - signs: {stop: false}
  - pause: 3
  - signs: {stop: null}
  - say: |-
      Here is the real answer, which came after a silence with no Stop button.

      This is the last sentence.
    over: 0.6

# The opening remark sits where the answer goes, and nothing on the page says that more is coming.
bare-preamble:
  - {say: "Let me look into that before I answer.", over: 0.2}
  - signs: {stop: false, busy: false, state: false}
  - pause: 3
  - signs: {stop: null, busy: null, state: null}
  - rewrite: ""
  - {say: "Here is the real answer. This is the last sentence.", over: 0.4}

error:
  - {say: "This answer starts well, and then breaks off in the mid", over: 0.5}
  - pause: 0.3
  - error: true

slow:
  - think: 2
  - {say: "One more sentence arrives, in no hurry at all. ", repeat: 20, over: 8}
  - say: "This is the last sentence."

early-bar:
  - {say: "The action bar is already there. ", over: 0.2}
  - signs: {bar: true}
  - pause: 1.5
  - {say: "This is the last sentence.", over: 0.3}

stuck-stop:
  - signs: {stop: true}
  - {say: "The answer is whole, but Stop stays until a reload.", over: 0.3}

no-bar:
  - signs: {bar: false}
  - {say: "The answer is whole, but no action bar says so.", over: 0.3}

tools:
  - {say: "First I will check the source.", over: 0.2}
  - block: true
  - pause: 0.5
  - {say: "The source agrees. This is the last sentence.", over: 0.2}

rich:
  - say: |-
      ## Every kind of Markdown

      Text with **bold**, *italic*, ~~struck~~, `inline_code()` and a [link](https://example.com/page).

      - First
        - Nested
      - Second

      1. One
      2. Two

      ### Tasks

      - [x] Done
      - [ ] To do

      > A quotation.

      | Name | Count |
      | --- | ---: |
      | café | 1 |
      | 漢字 | 22 |

      ```python
      def square(x):
          """Two blank lines follow."""


          return x * x  # <b>not bold</b> & more
      ```

      ````markdown
      ```sh
      echo inner
      ```
      ````

      Inline maths $e^{i\pi} + x_1 = 0$ and a display:

      $$
      \int_0^1 x^2\,dx = \frac{1}{3}
      $$

      A claim with a source. [Example](https://example.com/source "cite")

      ---

      This is the last sentence.
    over: 0.8
