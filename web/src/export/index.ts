import './picture';
import './report';
import './values';
