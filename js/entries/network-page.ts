import { pageOf } from "../export/page";
import { mount } from "../network";

export const page = pageOf(mount);
