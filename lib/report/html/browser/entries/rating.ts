import { pageData } from '../dom.ts';
import { RatingDesk } from '../rating-desk.ts';

new RatingDesk(pageData()).start();
