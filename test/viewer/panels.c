// A panel's pixels, its scrolling, and what it does with text and tables that it cannot take.
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "test/parity/programs/mouse_and_keys.h"

static mjtNum share = 0.25, exact[2] = {1.0 / 3, 2};
static int choice, whole = 7;
static char word[mjMAXUITEXT] = "caf\xC3\xA9", refusal[1000];

static const mjuiDef kTable[] = {{mjITEM_SECTION, "Fixed", mjSECT_FIXED},
                                 {mjITEM_SLIDERNUM, "share", 1, &share, "0 1"},
                                 {mjITEM_EDITNUM, "exact", 1, exact, "2"},
                                 {mjITEM_EDITINT, "whole", 1, &whole, "1"},
                                 {mjITEM_EDITTXT, "word", 1, word},
                                 {mjITEM_STATIC, "", 1, NULL, "1\n2\n3\n4\n5\n6\n7\n8\n9"},
                                 {mjITEM_SELECT, "choice", 1, &choice, "a\nb\nc"},
                                 {mjITEM_END}};

static bool shows(mjrRect part, double across, double up, const float* color) {
  const mjuiState before = input;
  mjui_render(&ui, &input, &context);
  pointAt(part, across, up);
  mjtByte pixel[3];
  mjr_readPixels(pixel, NULL, (mjrRect){(int)input.x, (int)input.y, 1, 1}, &context);
  input = before;
  for (int i = 0; i < 3; i++) {
    if (fabsf(pixel[i] - 255 * color[i]) > 1) return false;
  }
  return mjr_getError() == 0;
}

static void aSliderShowsItsVariableOnceItIsUpdated(mjrRect slider) {
  assert(shows(slider, 0.2, 0.5, ui.color.slider2));
  assert(shows(slider, 0.4, 0.5, ui.color.slider));
  share = 0.5;
  assert(shows(slider, 0.4, 0.5, ui.color.slider));
  mjui_update(0, 0, &ui, &input, &context);
  assert(shows(slider, 0.4, 0.5, ui.color.slider2));
}

static void editingOneNumberKeepsTheDigitsOfTheOthers(mjrRect box) {
  click(box, 0.5, 0.5);
  hit(mjKEY_END);
  type("5");
  hit(mjKEY_ENTER);
  assert(exact[0] == 1.0 / 3 && exact[1] == 25);
}

static void aNumberTooLargeIsShownInRedAndNotStored(mjrRect box) {
  click(box, 0.9, 0.5);
  type("000000000");
  hit(mjKEY_ENTER);
  assert(shows(box, 0.95, 0.5, ui.color.edit2));
  click(ui.sect[0].item[4].rect, 0.5, 0.9);
  assert(whole == 7 && !ui.editsect);
}

static void textIsErasedByCharactersAndStaysInItsArray(mjrRect box) {
  click(box, 0.9, 0.5);
  hit(mjKEY_BACKSPACE);
  assert(!strcmp(ui.edittext, "caf"));
  for (int i = 0; i < mjMAXUITEXT; i++) hit('E');
  assert(!strcmp(hit(mjKEY_ENTER), "word") && strlen(word) == mjMAXUITEXT - 1);
}

static void scrollingStopsAtTheEnds(void) {
  const mjrRect bar = {ui.width - ui.spacing.scroll, 0, ui.spacing.scroll, ui.height};
  press(bar, 0.5, 0.95);
  drag(bar, 0.5, 0.85);
  release();
  assert(fabs(ui.scroll - 0.1 * ui.height * ui.height / input.rect[1].height) <= 1);
  input.sy = 100;
  happen(mjEVENT_SCROLL);
  assert(ui.scroll == 0);
  input.sy = -100;
  happen(mjEVENT_SCROLL);
  assert(ui.scroll == ui.height - input.rect[1].height);
}

static void aListAtTheBottomOpensUpward(mjrRect list) {
  assert(shows(list, 0.5, 0.5, ui.color.select));
  press(list, 0.5, 0.5);
  drag(list, 0.5, 2.5);
  assert(shows(list, 0.5, 2.5, ui.color.radio) && shows(list, 0.5, 3.5, ui.color.select2));
  release();
  assert(choice == 1);
}

static void remember(const char* message) { strncpy(refusal, message, sizeof refusal - 1); }

static bool isRefused(mjuiDef row, const char* reason) {
  const int before = ui.sect[0].nitem;
  refusal[0] = 0;
  mjui_add(&ui, (mjuiDef[]){row, {mjITEM_END}});
  return strstr(refusal, row.name) && strstr(refusal, reason) && ui.sect[0].nitem == before;
}

static void badRowsAreRefusedByName(void) {
  mju_user_error = remember;
  assert(isRefused((mjuiDef){mjITEM_BUTTON, "go", 1, NULL, "G"}, "shortcut"));
  assert(isRefused((mjuiDef){mjITEM_CHECKINT, "on", 1}, "variable"));
  assert(isRefused((mjuiDef){mjITEM_SLIDERNUM, "gain", 1, &share, "0,5 1"}, "two ends"));
  assert(isRefused((mjuiDef){mjITEM_EDITNUM, "gains", 1, exact, "8"}, "count"));
  assert(isRefused((mjuiDef){mjITEM_EDITNUM, "gains", 1, exact, "2 0 1"}, "limits"));
  ui.sect[0].nitem = mjMAXUIITEM;
  assert(isRefused((mjuiDef){mjITEM_BUTTON, "more", 1}, "mjMAXUIITEM"));
  ui.nsect = mjMAXUISECT;
  assert(isRefused((mjuiDef){mjITEM_SECTION, "more", 1}, "mjMAXUISECT"));
}

int main(void) {
  openPanel(kTable, (mjrRect){30, 20, 270, 200});
  const mjuiItem* item = ui.sect[0].item;
  aSliderShowsItsVariableOnceItIsUpdated(item[0].rect);
  editingOneNumberKeepsTheDigitsOfTheOthers(item[1].rect);
  aNumberTooLargeIsShownInRedAndNotStored(item[2].rect);
  textIsErasedByCharactersAndStaysInItsArray(item[3].rect);
  scrollingStopsAtTheEnds();
  aListAtTheBottomOpensUpward(item[5].rect);
  badRowsAreRefusedByName();
  return 0;
}
