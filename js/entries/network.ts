import { mount } from "../network";
import { widget } from "../shell/widget";

export const render = widget(mount);
