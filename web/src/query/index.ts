export { Typeset } from './Typeset';
