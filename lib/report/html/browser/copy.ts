const SHOW_COPIED_MS = 1500;

/** Makes each `copyable` work. The text is selected too, since a page served without HTTPS has no clipboard. */
export function enableCopying(): void {
  document.addEventListener('click', async ({ target }) => {
    const button = (target as Element).closest<HTMLElement>('.copyable button');
    const code = button?.previousElementSibling;
    if (!button || !code) return;
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      if (!document.execCommand('copy')) return;
    }
    button.dataset.copy ??= button.textContent;
    button.textContent = button.dataset.copied ?? '';
    setTimeout(() => {
      button.textContent = button.dataset.copy ?? '';
    }, SHOW_COPIED_MS);
  });
}
