import type { Detail, Model } from '../api/types';

/** What every panel and view is shown for. */
export interface Subject {
  model: Model;
  detail: Detail;
}
