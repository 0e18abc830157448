/** What the palette hands to the mode that it is in. */
export interface ModeProps {
  /** The id of the model that is shown. */
  id: string;
  text: string;
  onInput: (text: string) => void;
  /** Goes back to the plain search, and undoes what the mode has changed. */
  leave: () => void;
  close: () => void;
}
