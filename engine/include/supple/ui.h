// Panels of buttons, sliders and text boxes, for programs that open their own window.
//
// A panel is a column of sections, each a list of items. An item shows and edits a variable of the
// program's. A panel is drawn into an auxiliary buffer when it changes, and copied to the window in
// each frame. Start an mjUI and an mjuiState as all zeros.
#ifndef SUPPLE_UI_H_
#define SUPPLE_UI_H_

#include <supple/render.h>

#define mjMAXUISECT 10   // sections in a panel
#define mjMAXUIITEM 200  // items in a section
#define mjMAXUITEXT 300  // bytes of a text box
#define mjMAXUINAME 40   // bytes of a name
#define mjMAXUIMULTI 35  // choices of an item
#define mjMAXUIEDIT 7    // numbers in a box
#define mjMAXUIRECT 25   // areas of a window

#define mjSEPCLOSED 1000  // the state of a folded separator; one more is an unfolded one
#define mjPRESERVE 2000   // as a state: keep that of the section or separator that was in its place

// Keys have GLFW's codes. That of a printable key is its capital in ASCII.
#define mjKEY_ESCAPE 256
#define mjKEY_ENTER 257
#define mjKEY_TAB 258
#define mjKEY_BACKSPACE 259
#define mjKEY_INSERT 260
#define mjKEY_DELETE 261
#define mjKEY_RIGHT 262
#define mjKEY_LEFT 263
#define mjKEY_DOWN 264
#define mjKEY_UP 265
#define mjKEY_PAGE_UP 266
#define mjKEY_PAGE_DOWN 267
#define mjKEY_HOME 268
#define mjKEY_END 269
#define mjKEY_F1 290
#define mjKEY_F2 291
#define mjKEY_F3 292
#define mjKEY_F4 293
#define mjKEY_F5 294
#define mjKEY_F6 295
#define mjKEY_F7 296
#define mjKEY_F8 297
#define mjKEY_F9 298
#define mjKEY_F10 299
#define mjKEY_F11 300
#define mjKEY_F12 301
#define mjKEY_NUMPAD_0 320
#define mjKEY_NUMPAD_9 329

// Buttons of the mouse.
typedef enum mjtButton_ { mjBUTTON_NONE, mjBUTTON_LEFT, mjBUTTON_RIGHT, mjBUTTON_MIDDLE } mjtButton;

// What has happened to a window.
typedef enum mjtEvent_ {
  mjEVENT_NONE,
  mjEVENT_MOVE,
  mjEVENT_PRESS,
  mjEVENT_RELEASE,
  mjEVENT_SCROLL,
  mjEVENT_KEY,
  mjEVENT_RESIZE,
  mjEVENT_REDRAW,
  mjEVENT_FILESDROP
} mjtEvent;

// Rows of a table of mjuiDef. Those from mjITEM_CHECKINT on have a variable.
typedef enum mjtItem_ {
  mjITEM_END = -2,
  mjITEM_SECTION,
  mjITEM_SEPARATOR,
  mjITEM_STATIC,
  mjITEM_BUTTON,
  mjITEM_CHECKINT,
  mjITEM_CHECKBYTE,
  mjITEM_RADIO,
  mjITEM_RADIOLINE,
  mjITEM_SELECT,
  mjITEM_SLIDERINT,
  mjITEM_SLIDERNUM,
  mjITEM_EDITINT,
  mjITEM_EDITNUM,
  mjITEM_EDITFLOAT,
  mjITEM_EDITTXT,
  mjNITEM
} mjtItem;

// States of a section. A fixed one has no title, and cannot be closed.
typedef enum mjtSection_ { mjSECT_CLOSED, mjSECT_OPEN, mjSECT_FIXED } mjtSection;

// Tells whether the items whose state is `category` can be used now.
typedef int (*mjfItemEnable)(int category, void* data);

// The window's areas, and its latest event. The program fills it in.
typedef struct mjuiState_ {
  int nrect;                  // areas in use
  mjrRect rect[mjMAXUIRECT];  // the whole window, then its areas
  void* userdata;             // the program's own
  int type;                   // mjtEvent
  int left;                   // whether the left button is held
  int right;                  // whether the right one is
  int middle;                 // whether the middle one is
  int doubleclick;            // whether the latest press completed a double click
  int button;                 // mjtButton of that press
  double buttontime;          // its time
  double x;                   // the pointer's column
  double y;                   // its row, from the bottom
  double dx;                  // its motion to the right
  double dy;                  // its motion upward
  double sx;                  // the wheel's motion to the side
  double sy;                  // its motion upward
  int control;                // whether Ctrl is held
  int shift;                  // whether Shift is
  int alt;                    // whether Alt is
  int key;                    // the key pressed; a panel that takes it sets this to 0
  double keytime;             // its time
  int mouserect;              // the area under the pointer
  int dragrect;               // the area in which a drag began, or 0
  int dragbutton;             // mjtButton of that drag
  int dropcount;              // files of an mjEVENT_FILESDROP
  const char** droppaths;     // their paths
} mjuiState;

// Lengths in pixels, at a font scale of 100.
typedef struct mjuiThemeSpacing_ {
  int total;       // width of the panel, with its scroll bar
  int scroll;      // width of that bar
  int label;       // width of the names beside items
  int section;     // margin around a section
  int cornersect;  // radius of a section's corners
  int cornersep;   // radius of a separator's
  int itemside;    // margin beside items
  int itemmid;     // gap between two items in a row
  int itemver;     // gap between rows
  int texthor;     // padding beside text
  int textver;     // padding above and below it
  int linescroll;  // distance of one notch of the wheel
  int samples;     // samples per pixel of the auxiliary buffer
} mjuiThemeSpacing;

// Red, green and blue. A title shades from its color at the top to the second at the bottom.
typedef struct mjuiThemeColor_ {
  float master[3];             // behind everything
  float thumb[3];              // handle of the scroll bar
  float secttitle[3];          // title of a section
  float secttitle2[3];         // its second color
  float secttitleuncheck[3];   // title whose box is clear
  float secttitleuncheck2[3];  // its second color
  float secttitlecheck[3];     // title whose box is ticked
  float secttitlecheck2[3];    // its second color
  float sectfont[3];           // text of titles
  float sectsymbol[3];         // their arrows and boxes
  float sectpane[3];           // behind items
  float separator[3];          // title of a separator
  float separator2[3];         // its second color
  float shortcut[3];           // behind the names of shortcuts
  float fontactive[3];         // text of an item
  float fontinactive[3];       // text of a disabled one
  float decorinactive[3];      // shapes of a disabled one
  float decorinactive2[3];     // filled part of a disabled slider
  float button[3];             // button
  float check[3];              // check box
  float radio[3];              // chosen radio button
  float select[3];             // closed list
  float select2[3];            // open list
  float slider[3];             // slider
  float slider2[3];            // its filled part
  float edit[3];               // text box
  float edit2[3];              // one whose text cannot be accepted
  float cursor[3];             // its caret
} mjuiThemeColor;

// Of a button or a check box.
typedef struct mjuiItemSingle_ {
  int modifier;  // held with the shortcut: 1 for Ctrl, 2 for Shift, 4 for Alt
  int shortcut;  // its key, or 0
} mjuiItemSingle;

// Of static text, radio buttons or a list.
typedef struct mjuiItemMulti_ {
  int nelem;                             // lines or choices
  char name[mjMAXUIMULTI][mjMAXUINAME];  // text of each
} mjuiItemMulti;

// Of a slider.
typedef struct mjuiItemSlider_ {
  double range[2];   // values at its ends
  double divisions;  // steps between them
} mjuiItemSlider;

// Of a box of numbers.
typedef struct mjuiItemEdit_ {
  int nelem;                     // numbers
  double range[mjMAXUIEDIT][2];  // limits of each, if the first is below the second
} mjuiItemEdit;

// One control.
typedef struct mjuiItem_ {
  int type;                // mjtItem
  char name[mjMAXUINAME];  // label
  int state;               // 0 if disabled, 1 if enabled, and from 2 a category for the predicate
  void* pdata;             // its variable
  int sectionid;           // its section
  int itemid;              // its place in that
  int userid;              // the program's own
  union {
    mjuiItemSingle single;  // of a button or a check box
    mjuiItemMulti multi;    // of static text, radio buttons or a list
    mjuiItemSlider slider;  // of a slider
    mjuiItemEdit edit;      // of a box of numbers
  };
  mjrRect rect;  // place in the panel, without its label
  int skip;      // whether a folded separator hides it
} mjuiItem;

// Items under one title.
typedef struct mjuiSection_ {
  char name[mjMAXUINAME];      // title
  int state;                   // mjtSection
  int modifier;                // held with the shortcut: 1 for Ctrl, 2 for Shift, 4 for Alt
  int shortcut;                // key that opens it and closes the others, or 0
  int checkbox;                // in the title: 0 for none, 1 if clear, 2 if ticked
  int nitem;                   // items in use
  mjuiItem item[mjMAXUIITEM];  // items
  mjrRect rtitle;              // place of the title in the panel
  mjrRect rcontent;            // place of the items
  int lastclick;               // the panel's mouseclicks when this was last clicked
} mjuiSection;

// A panel. The program sets the members up to radiocol. A section in focus is counted from 1.
typedef struct mjUI_ {
  mjuiThemeSpacing spacing;       // lengths
  mjuiThemeColor color;           // colors
  mjfItemEnable predicate;        // enables items by category; if null, all are enabled
  void* userdata;                 // given to the predicate
  int rectid;                     // its area in mjuiState
  int auxid;                      // its auxiliary buffer, which is width x maxheight
  int radiocol;                   // columns of radio buttons, or 0 for two
  int width;                      // pixels across
  int height;                     // pixels down
  int maxheight;                  // the same with everything unfolded
  int scroll;                     // pixels hidden above its area
  int mousesect;                  // section whose item is held, or 0, or -1 for the scroll bar
  int mouseitem;                  // that item
  int mousehelp;                  // whether the right button is held, which shows the shortcuts
  int mouseclicks;                // presses so far
  int mousesectcheck;             // section whose box was clicked; the program acts, and clears it
  int editsect;                   // section that is being typed in, or 0
  int edititem;                   // that item
  int editcursor;                 // bytes before the caret
  int editscroll;                 // bytes hidden to the left
  char edittext[mjMAXUITEXT];     // the text so far
  mjuiItem* editchanged;          // box whose text the latest event accepted, or null
  int nsect;                      // sections in use
  mjuiSection sect[mjMAXUISECT];  // sections
} mjUI;

// A row of a table that describes a panel.
typedef struct mjuiDef_ {
  int type;                 // mjtItem
  char name[mjMAXUINAME];   // label or title
  int state;                // first state
  void* pdata;              // variable, if the type has one
  char other[mjMAXUITEXT];  // shortcut, choices or limits, as the guide for C describes
  int otherint;             // a section's checkbox, or an item's userid
} mjuiDef;

#ifdef __cplusplus
extern "C" {
#endif

// Lengths: 0 for tight, and 1 for wide.
MJAPI mjuiThemeSpacing mjui_themeSpacing(int ind);
// Colors: 0 for slate, 1 for orange, 2 for white, and 3 for black.
MJAPI mjuiThemeColor mjui_themeColor(int ind);
// Appends the rows of a table that ends with mjITEM_END. Items go to the last section.
MJAPI void mjui_add(mjUI* ui, const mjuiDef* def);
// Appends a table of items to a section.
MJAPI void mjui_addToSection(mjUI* ui, int sect, const mjuiDef* def);
// Lays a panel out, after a change to its items, its spacing or the font.
MJAPI void mjui_resize(mjUI* ui, const mjrContext* con);
// Draws an item of a section into the panel's auxiliary buffer. Either may be -1, for all.
MJAPI void mjui_update(int section, int item, const mjUI* ui, const mjuiState* state,
                       const mjrContext* con);
// Acts on the event in `state`, and draws what changes. Gives the item that was used, or null.
MJAPI mjuiItem* mjui_event(mjUI* ui, mjuiState* state, const mjrContext* con);
// Shows a panel in its area of the current buffer. It reads none of the items' variables.
MJAPI void mjui_render(mjUI* ui, const mjuiState* state, const mjrContext* con);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_UI_H_
