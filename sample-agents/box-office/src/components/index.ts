export { HeldSeats } from "./HeldSeats";
export { Performances } from "./Performances";
