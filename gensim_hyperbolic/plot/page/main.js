// Starts the page. The other scripts use its one view and its one painter.

const view = new View(addressedNode() ?? HOME);
const painter = new Painter(document.getElementById("disk"));
painter.paint();

setUpAddress();
setUpPointer();
setUpSearch();
setUpPanel();
setUpColourKey();
