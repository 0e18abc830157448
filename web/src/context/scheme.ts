import { inspection } from '.';

export const schemeParam = inspection.viewParam('scheme', 'model');
