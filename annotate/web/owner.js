// The buttons of the owner's page.

for (const trigger of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-copies]'))) {
  trigger.addEventListener('click', () => copy(part(trigger.dataset.copies || ''), trigger));
}

for (const trigger of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-person]'))) {
  const { person, action } = trigger.dataset;
  const line = statusLine();
  trigger.after(line);
  trigger.addEventListener('click', async () => {
    const isExcluding = action === 'exclude';
    const question = {
      heading: 'Exclude ' + person + '?',
      text: 'Their answers stay stored but no longer count, and their items go to others. You can let them back in.',
      yes: 'Exclude',
      no: 'Cancel',
    };
    if (isExcluding && !(await askWhether(question))) return;
    await attempt(line, () => request('/exclusion', { person, is_excluded: isExcluding }).then(() => location.reload()));
  });
}
