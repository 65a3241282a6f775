import { mount } from "../chart";
import { pageOf } from "../export/page";

export const page = pageOf(mount);
