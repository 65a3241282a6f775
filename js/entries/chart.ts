import { mount } from "../chart";
import { widget } from "../shell/widget";

export const render = widget(mount);
