"""Markdown that must come back from a page exactly as the model wrote it."""

RICH = r"""## Every kind of Markdown

Text with **bold**, *italic*, ~~struck~~, `inline_code()`, snake_case, 2 * 3 and a [link](https://example.com/page).

- First
  - Nested
- Second

3. Three
4. Four

### Tasks

- [x] Done
- [ ] To do

> A quotation.

---

| Name | Count |
| --- | ---: |
| café | 1 |
| 漢字 \| `a_b` | 22 |

> After a table.

```python
def square(x):
	'''A tab, and two blank lines.'''


	return x * x  # <b>not bold</b> & more
```

````markdown
```sh
echo inner
```
````

1. A step:

   ```sh
   make test
   ```

2. Another step.

Inline maths $e^{i\pi} + x_1 = 0$ and a display:

$$\int_0^1 x^2\,dx = \frac{1}{3}$$

This is the last sentence."""
