/** The ranges in which the pattern matches an element's text, also across the marks inside it. */
function rangesIn(element: Element, pattern: RegExp): Range[] {
  const nodes: { node: Text; start: number }[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let text = '';
  for (let node = walker.nextNode(); node instanceof Text; node = walker.nextNode()) {
    if (node.parentElement?.closest('button')) continue;
    nodes.push({ node, start: text.length });
    text += node.data;
  }
  const locateOffset = (offset: number): [Node, number] => {
    const { node, start } = nodes.findLast((each) => each.start <= offset) as (typeof nodes)[number];
    return [node, offset - start];
  };
  return [...text.matchAll(pattern)].map((match) => {
    const range = new Range();
    range.setStart(...locateOffset(match.index));
    range.setEnd(...locateOffset(match.index + match[0].length));
    return range;
  });
}

/** Paints the matches without changing the page, so Persian letters stay joined. */
export function highlight(elements: Iterable<Element>, pattern: RegExp | undefined): void {
  const found = new Highlight();
  for (const element of pattern ? elements : [])
    for (const range of rangesIn(element, pattern as RegExp)) found.add(range);
  CSS.highlights.set('found', found);
}
