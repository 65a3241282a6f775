export { still } from "../export/still";
