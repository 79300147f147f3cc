import { foldWhole } from './fold.ts';

/** Equal for the ways in which one person types their name, on any keyboard. */
export function foldName(name: string): string {
  return foldWhole(name).replace(/[آأإ]/g, 'ا').replaceAll('ة', 'ه').replaceAll(' ', '');
}
