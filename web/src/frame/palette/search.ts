import type { Node } from '../../api/types';
import type { Command } from '../../commands';

/** What is typed into the palette's plain search. */
export interface Search {
  words: string;
  /** Such as [3, 7], or empty. */
  coordinates: string;
}

export function parseSearch(text: string): Search {
  const trimmed = text.trim();
  // Coordinates that are still being typed are closed here, so that the matches do not vanish meanwhile.
  const [, words = trimmed, numbers = ''] = /^(.*)\[([-\d,\s]*)\]?$/.exec(trimmed) ?? [];
  const given = numbers.split(/[,\s]+/).filter((number) => /\d/.test(number));
  return { words: words.trim(), coordinates: given.length > 0 ? `[${given.join(', ')}]` : '' };
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

/** Whether letters can be picked from words in order, each word that is used giving its first one: rstl, reset layout. */
function abbreviates(letters: string, words: readonly string[]): boolean {
  // Each entry counts the letters that the words so far can account for.
  const covered = new Set([0]);
  for (const word of words) {
    for (const start of [...covered].filter((count) => letters[count] === word[0])) {
      let count = start;
      for (const letter of word) {
        if (letter === letters[count]) {
          count++;
          covered.add(count);
        }
      }
    }
  }
  return covered.has(letters.length);
}

/** How well one typed word fits a command, or 0. */
function gradeOf(typed: string, { id, title, group }: Command): number {
  const words = wordsOf(title);
  const grades = [
    abbreviates(typed, words),
    `${group} ${title} ${id}`.toLowerCase().includes(typed),
    words.some((word) => word.startsWith(typed)),
    words[0]?.startsWith(typed),
  ];
  return grades.lastIndexOf(true) + 1;
}

/** The commands that fit every word, the best first. Among equals, the shorter title wins. */
export function matchCommands(all: readonly Command[], text: string): Command[] {
  const typed = wordsOf(text);
  if (typed.length === 0) {
    return [...all];
  }
  return all
    .map((command) => ({ command, grades: typed.map((word) => gradeOf(word, command)) }))
    .filter(({ grades }) => !grades.includes(0))
    .map(({ command, grades }) => ({ command, score: grades.reduce((sum, grade) => sum + grade) }))
    .sort((a, b) => b.score - a.score || a.command.title.length - b.command.title.length)
    .map(({ command }) => command);
}

/** Whether the best command comes before the nodes: it holds the words as typed, and the best node does not. */
export function commandLeads(text: string, command: Command | undefined, node: Node | undefined): boolean {
  const holds = (label: string): boolean => wordsOf(text).every((word) => label.toLowerCase().includes(word));
  return holds(command?.title ?? '') && !holds(`${node?.path ?? ''} ${node?.name ?? ''}`);
}
