export { Code } from './Code';
export { Typeset } from './Typeset';
