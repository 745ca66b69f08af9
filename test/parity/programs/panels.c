// What clicks and keys do to a panel's variables and states. Its looks are each library's own.
#include "mouse_and_keys.h"
#include "report.h"

static int flag, radio, line, choice, count = 2, pair[2] = {1, 2}, unlocked;
static mjtByte byte;
static mjtNum share, real = 0.5;
static float gain = 2.5f;
static char word[mjMAXUITEXT] = "old";

static const mjuiDef kTable[] = {{mjITEM_SECTION, "First", mjSECT_OPEN, NULL, "AF"},
                                 {mjITEM_BUTTON, "button", 1, NULL, "CL", 7},
                                 {mjITEM_CHECKINT, "flag", 1, &flag, " #290"},
                                 {mjITEM_CHECKBYTE, "byte", 2, &byte, "SX"},
                                 {mjITEM_RADIO, "radio", 1, &radio, "a\nb\nc"},
                                 {mjITEM_RADIOLINE, "line", 1, &line, "a\nb\nc"},
                                 {mjITEM_SELECT, "choice", 1, &choice, "a\nb\nc\n"},
                                 {mjITEM_SLIDERINT, "count", 1, &count, "0 10"},
                                 {mjITEM_SLIDERNUM, "share", 1, &share, "-1 1 8"},
                                 {mjITEM_EDITINT, "pair", 1, pair, "2 0 5 0 0"},
                                 {mjITEM_EDITNUM, "real", 1, &real, "1"},
                                 {mjITEM_EDITFLOAT, "gain", 1, &gain, "1"},
                                 {mjITEM_EDITTXT, "word", 1, word, "ignored"},
                                 {mjITEM_STATIC, "note", 1, NULL, "x\ny"},
                                 {mjITEM_END}};
static const mjuiDef kSecond[] = {{mjITEM_SECTION, "Second", mjPRESERVE, NULL, "", 1},
                                  {mjITEM_SEPARATOR, "fold", mjPRESERVE},
                                  {mjITEM_BUTTON, "inner", 1, NULL, " Q"},
                                  {mjITEM_END}};
static const mjuiDef kLate[] = {{mjITEM_SLIDERNUM, "late", 0, &real, "0 1"}, {mjITEM_END}};

static int isEnabled(int category, void* data) { return category != 2 || *(int*)data; }

static void tables(const mjuiItem* item) {
  NUMBER(ui.nsect);
  NUMBER(ui.sect[0].modifier);
  NUMBER(ui.sect[0].shortcut);
  NUMBER(ui.sect[1].state);
  NUMBER(ui.sect[1].item[0].state);
  NUMBER(item[0].userid);
  NUMBER(item[1].single.shortcut);
  NUMBER(item[2].single.modifier);
  NUMBER(item[5].multi.nelem);
  NUMBER(item[6].slider.divisions);
  ARRAY(item[8].edit.range[0], 2);
  NUMBER(item[13].slider.divisions);
  NUMBER(item[13].itemid);
  TEXT(word);
}

static void mouse(const mjuiItem* item) {
  TEXT(click(item[0].rect, 0.5, 0.5));
  TEXT(click(item[1].rect, 0.5, 0.5));
  TEXT(click(item[2].rect, 0.5, 0.5));
  unlocked = 1;
  TEXT(click(item[2].rect, 0.5, 0.5));
  TEXT(click(item[3].rect, 0.25, 0.25));
  TEXT(click(item[3].rect, 0.75, 0.25));
  TEXT(click(item[4].rect, 0.5, 0.5));
  TEXT(click(item[5].rect, 0.5, 0.5));
  TEXT(press(item[5].rect, 0.5, 0.5));
  TEXT(drag(item[5].rect, 0.5, -2.5));
  TEXT(release());
  TEXT(press(item[6].rect, 0.7, 0.5));
  NUMBER(count);
  NUMBER(ui.mousesect);
  TEXT(drag(item[6].rect, 3, 4));
  TEXT(release());
  TEXT(click(item[7].rect, 0.27, 0.5));
  TEXT(click(item[12].rect, 0.5, 0.5));
  TEXT(click(item[13].rect, 0.9, 0.5));
  const int whole[] = {flag, byte, radio, line, choice, count, ui.mouseclicks};
  ARRAY(whole, 7);
  NUMBER(share);
  NUMBER(real);
}

static void typing(const mjuiItem* item) {
  TEXT(click(item[8].rect, 0.9, 0.5));
  type("7A3");
  hit(mjKEY_BACKSPACE);
  NUMBER(input.key);
  TEXT(hit(mjKEY_ENTER));
  click(item[8].rect, 0.9, 0.5);
  hit(mjKEY_HOME);
  type("9");
  TEXT(hit(mjKEY_ENTER));
  NUMBER(ui.editsect);
  TEXT(hit(mjKEY_ESCAPE));
  ARRAY(pair, 2);

  click(item[10].rect, 0.9, 0.5);
  type("E-1");
  TEXT(hit(mjKEY_ENTER));
  NUMBER(gain);
  click(item[11].rect, 0.9, 0.5);
  hit(mjKEY_LEFT);
  hit(mjKEY_DELETE);
  type("A");
  input.shift = 1;
  type("B-");
  input.shift = 0;
  TEXT(press(item[0].rect, 0.5, 0.5));
  TEXT(ui.editchanged->name);
  release();
  TEXT(word);
}

static void folding(const mjuiSection* second) {
  TEXT(hit('Q'));
  TEXT(hit(mjKEY_F1));
  NUMBER(flag);
  input.control = 1;
  TEXT(hit('L'));
  TEXT(hit(mjKEY_F1));
  NUMBER(input.key);
  input.control = 0;

  click(second->rtitle, 0.03, 0.5);
  NUMBER(ui.mousesectcheck);
  NUMBER(second->checkbox);
  click(second->rtitle, 0.5, 0.5);
  NUMBER(second->item[1].skip);
  TEXT(click(second->item[0].rect, 0.5, 0.5));
  NUMBER(ui.height == ui.maxheight);
  TEXT(click(second->item[1].rect, 0.5, 0.5));
  ui.nsect = 1;
  mjui_add(&ui, kSecond);
  mjui_resize(&ui, &context);
  NUMBER(second->state);
  NUMBER(second->item[0].state);

  input.alt = 1;
  hit('F');
  input.alt = 0;
  NUMBER(second->state);
  click(second->rtitle, 0.5, 0.5);
  click(ui.sect[0].rtitle, 0.5, 0.5);
  input.doubleclick = 1;
  click(ui.sect[0].rtitle, 0.5, 0.5);
  NUMBER(ui.sect[0].state);
  NUMBER(second->state);
}

int main(void) {
  ui.predicate = isEnabled;
  ui.userdata = &unlocked;
  mjui_add(&ui, kTable);
  mjui_add(&ui, kSecond);
  mjui_addToSection(&ui, 0, kLate);
  openPanel(kLate + 1, (mjrRect){30, 20, 270, 2000});
  tables(ui.sect[0].item);
  mouse(ui.sect[0].item);
  typing(ui.sect[0].item);
  folding(&ui.sect[1]);
  for (int topic = 0; topic < mjNTOPIC; topic++) TEXT(mjTOPICSTRING[topic]);
  return 0;
}
