import { pageOf } from "../export/page";
import { mount } from "../export/shown";

export { render } from "../export/shown";
export const page = pageOf(mount);
