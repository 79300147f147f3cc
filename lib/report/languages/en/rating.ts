import type { RaterGrade, RatingKind } from '../../../model/rating.ts';

const questions: Record<RatingKind | 'case', string> = {
  pass_fail: 'Is this answer good enough?',
  scale: 'How good is this answer?',
  pairwise: 'Which answer is better?',
  case: 'Is the expected answer right?',
};

const grades: Record<Exclude<RaterGrade, number>, string> = {
  pass: 'Pass',
  fail: 'Fail',
  first: 'The first',
  second: 'The second',
  tie: 'They are equal',
};

export const rating = {
  questions,
  grades,
  headline: 'Rate the answers',
  howTo:
    'Write any comment first, then choose a rating. Your work stays in this browser. At the end, save the file and send it back.',
  keys: 'Keys: a number rates, Z undoes, the arrows move, and Esc leaves a text box.',
  whoRates: 'Who is rating?',
  name: 'Your name',
  begin: 'Start',
  known: 'Or go on with your own work. One name is one person, on any device, so type a name that no other rater has.',
  rater: 'Rating as',
  anotherPerson: 'Another person',
  save: 'Save the file',
  undo: 'Undo',
  previous: 'Previous',
  next: 'Next',
  input: 'Input',
  image: 'A picture from the input',
  conversation: 'Conversation',
  tool: 'tool',
  toolResult: 'its result',
  answer: 'Answer',
  answers: ['First answer', 'Second answer'],
  emptyAnswer: 'The answer is empty.',
  rubric: 'What to look for',
  passMark: (mark: number): string => `A rating of ${mark} or more passes.`,
  expected: 'Expected answer. Correct it if it is wrong',
  comment: 'Comment',
  /** What the page's script says. It fills in each `{name}`. */
  script: {
    place: 'Case {place} of {all}',
    progress: '{rated} of {all} rated',
    unsaved: 'Not yet saved to a file.',
    saved: 'The file is among your downloads.',
    finished: 'All are rated. Save the file, and send it back.',
    undone: 'Undone.',
    needed: 'This case needs its expected answer.',
    notJson: 'This is not valid JSON, and will not be applied.',
    noStorage: 'This browser does not keep your work. Save the file before you close the tab.',
    unnamed: 'Work with no name',
  },
};
