/** Unsent answers go with the rest. A receipt doesn't tell this page which run's they are. */

import { forgetDrafts } from "./drafts.js";

forgetDrafts();
