import './picture';
import './values';
